// Holds the constants that the hub passes to the reader, so that Python has the only copy of them.

export const settings = { mask: "", controlRoles: new Set() };
