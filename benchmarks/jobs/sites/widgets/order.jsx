// antd's form, select, date picker and dialog, with a react-select.

import { Button, DatePicker, Form, Input, InputNumber, Modal, Select, Switch } from "antd";
import ReactSelect from "react-select";

import { save } from "./save.js";

const options = (...labels) => labels.map((label) => ({ label, value: label }));
const PORTS = options("Aberdeen", "Bergen", "Cork", "Dover", "Esbjerg", "Falmouth");
const PRODUCTS = options("Anchor chain", "Bilge pump", "Deck paint", "Mooring line", "Sail tape");
const required = { required: true };

function confirm({ product, delivery, ...rest }) {
  const order = { ...rest, product: product.value, delivery: delivery.format("YYYY-MM-DD") };
  Modal.confirm({
    title: "Place this order?",
    content: `${order.quantity} of ${order.product} to ${order.port}`,
    okText: "Place order",
    onOk: () => save("order", order, "Order 7041 was placed."),
  });
}

export function Order() {
  const limit = { type: "number", max: 40, message: "At most 40 fit on one pallet." };
  return (
    <Form labelCol={{ span: 4 }} onFinish={confirm} initialValues={{ express: false }}>
      <Form.Item name="vessel" label="Vessel" rules={[required]}>
        <Input />
      </Form.Item>
      <Form.Item name="port" label="Port" rules={[required]}>
        <Select options={PORTS} />
      </Form.Item>
      <Form.Item name="product" label="Product" htmlFor="product-input" rules={[required]}>
        <ReactSelect inputId="product-input" options={PRODUCTS} />
      </Form.Item>
      <Form.Item name="quantity" label="Quantity" rules={[required, limit]}>
        <InputNumber />
      </Form.Item>
      <Form.Item name="delivery" label="Delivery" rules={[required]}>
        <DatePicker />
      </Form.Item>
      <Form.Item name="express" label="Express">
        <Switch />
      </Form.Item>
      <Button type="primary" htmlType="submit">
        Review order
      </Button>
    </Form>
  );
}
