// Keeps the basket of the demo's site in a cookie, so that the shop stores nothing until the order.

for (const button of document.querySelectorAll(".card button")) {
  button.addEventListener("click", () => {
    button.className = "chosen";
    button.textContent = "In basket";
    const items = [...document.querySelectorAll(".chosen")].map((each) => each.value);
    document.cookie = `basket=${items.join(".")}`;
    document.getElementById("basket").textContent = `Basket (${items.length})`;
  });
}
