// Outlines an element for a while. It uses an animation, which ends by itself and leaves the
// document as it was.

export default (element, milliseconds) => {
  const keyframe = { outline: "3px solid #e0115f", boxShadow: "0 0 0 6px #e0115f80" };
  element.animate([keyframe, keyframe], milliseconds);
};
