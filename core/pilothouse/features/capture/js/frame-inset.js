// Measures how far a frame's viewport lies from the corner of its element.

export default (frame) => {
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  return [frame.clientLeft + parseFloat(paddingLeft), frame.clientTop + parseFloat(paddingTop)];
};
