// An animation ends by itself and leaves the document as it was.
(element, milliseconds) => {
  const look = { outline: "3px solid #e0115f", boxShadow: "0 0 0 6px #e0115f80" };
  element.animate([look, look], milliseconds);
}
