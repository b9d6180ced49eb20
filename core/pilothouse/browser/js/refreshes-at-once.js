// Tells whether a meta refresh sends this document elsewhere with no delay.

export default () => /^\s*0+(\.\d*)?\s*[;,]/.test(document.querySelector("meta[http-equiv=refresh i]")?.content);
