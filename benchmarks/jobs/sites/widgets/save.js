import { message } from "antd";

export async function save(name, record, confirmation) {
  const response = await fetch(`/${name}`, { method: "POST", body: JSON.stringify(record) });
  if (response.ok) message.success(confirmation, 30);
  else message.error("That could not be saved.");
}
