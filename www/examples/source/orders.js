// The page behind the Firefox example: it loads, sorts and draws made-up
// orders, while a worker looks for customers with similar names.

const syllables = ['ka', 'lo', 'mi', 'ne', 'su', 'ta', 'ri', 'vo', 'an', 'el'];
const makeName = (n) => [...String(n * 7919)].map((digit) => syllables[digit]).join('');

function makeOrder(id) {
  return { id, customer: makeName(id % 900), price: (id * 37) % 500, day: id % 60 };
}

function loadOrders(count) {
  return JSON.parse(JSON.stringify(Array.from({ length: count }, (_, id) => makeOrder(id))));
}

function sortOrders(orders) {
  return orders.toSorted(function byCustomer(a, b) {
    return a.customer.localeCompare(b.customer);
  });
}

function formatPrice(price) {
  return new Intl.NumberFormat('en', { style: 'currency', currency: 'EUR' }).format(price);
}

function renderRow(body, order) {
  const row = body.insertRow();
  for (const text of [order.id, order.customer, formatPrice(order.price)]) row.insertCell().textContent = text;
}

function measureTable(body) {
  return body.offsetHeight;
}

function renderTable(orders) {
  const body = document.querySelector('tbody');
  body.replaceChildren();
  for (const order of orders.slice(0, 250)) renderRow(body, order);
  return measureTable(body);
}

function drawChart(orders) {
  const context = document.querySelector('canvas').getContext('2d');
  context.clearRect(0, 0, 600, 120);
  for (const order of orders) context.fillRect(order.day * 10, order.price / 5, 8, 1);
}

function editDistance(a, b) {
  let above = Array.from({ length: b.length + 1 }, (_, i) => i);
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) row.push(Math.min(row[j] + 1, above[j + 1] + 1, above[j] + (a[i] === b[j] ? 0 : 1)));
    above = row;
  }
  return above[b.length];
}

function findSimilar(names) {
  return names.filter((name) => names.some((other) => other !== name && editDistance(name, other) < 2));
}

function refresh(round) {
  const start = performance.now();
  const orders = sortOrders(loadOrders(4000 + round * 500));
  renderTable(orders);
  drawChart(orders);
  performance.measure('refresh', { start });
  return orders;
}

async function main() {
  const worker = new Worker('orders.js');
  for (let round = 0; round < 8; round++) {
    const orders = refresh(round);
    worker.postMessage([...new Set(orders.map((order) => order.customer))].slice(0, 120));
    await new Promise((resolve) => (worker.onmessage = resolve));
    await new Promise(requestAnimationFrame);
  }
  await fetch('done');
}

if (globalThis.document) main();
else onmessage = ({ data }) => postMessage(findSimilar(data));
