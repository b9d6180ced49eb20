// Which products are running low?
const stock = "ORIGIN/stock?item=", low = [];
for (const item of ["lifebuoy", "anchor", "mainsail"]) {
  await browser({ args: ["open", stock + item] });
  const n = await browser({ args: ["get", "text", "#stock"] });
  if (Number(n.data.text) < 5) low.push(item);
}
emit(low);
