// Selects the parts of a combobox whose text is no choice that was made in it.
export const NO_CHOICE = "label, [role=option], [aria-live], [data-placeholder], [class*=placeholder i], [id$=placeholder]";
