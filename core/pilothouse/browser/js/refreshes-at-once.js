() => /^\s*0+(\.\d*)?\s*[;,]/.test(document.querySelector("meta[http-equiv=refresh i]")?.content)
