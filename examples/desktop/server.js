// The web app of month-end.yaml. It appends each total that it is sent to out/totals.log.
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const ORDERS = "Order,Customer,Amount\nA-1041,Ada,120.5\nA-1042,Lin,30\nA-1043,Sam,7.25\n";
const page = (body) => `<!doctype html><title>Month end</title><h1>Month end</h1>${body}`;
const FORM = `<p><a href="/orders.csv" download>Download orders</a>
  <form method="post" action="/totals"><label>Total <input name="total"></label> <button>Report</button></form>`;

async function answer(request, response) {
  if (request.url === "/orders.csv") return response.setHeader("content-type", "text/csv").end(ORDERS);
  const isReport = request.method === "POST";
  if (isReport) appendFileSync("out/totals.log", `${await text(request)}\n`);
  return response.setHeader("content-type", "text/html").end(page(isReport ? "<p>Reported" : FORM));
}

createServer((request, response) => void answer(request, response)).listen(process.env.SAMETAKE_PORT, "127.0.0.1");
