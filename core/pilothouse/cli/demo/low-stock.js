// Which products are running low?
const shop = "ORIGIN", low = [];
for (const item of ["lifebuoy", "anchor", "mainsail"]) {
  await browser({ args: ["open", `${shop}/stock?item=${item}`] });
  const stock = await browser({ args: ["get", "text", "#stock"] });
  if (Number(stock.data.text) < 5) low.push(item);
}
emit(low);
