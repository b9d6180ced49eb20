// How far a frame's viewport lies from the corner of its element.
(frame) => {
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  return [frame.clientLeft + parseFloat(paddingLeft), frame.clientTop + parseFloat(paddingTop)];
}
