// Takes the private mark off a field, or off the field that a label stands for.
import { PRIVATE } from "../../../browser/js/lib/private.js";

export default (field) => delete (field.control ?? field)[PRIVATE];
