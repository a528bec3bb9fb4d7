// An HTTPS server for the broker's benchmark. It prints its port, and answers only to the real key.
import { readFileSync } from "node:fs";
import { createServer } from "node:https";

const [keyFile, certificateFile, secret, megabytes] = process.argv.slice(2);
const large = Buffer.alloc(Number(megabytes) * 1e6, "an order of two books, paid by card\n");
const tls = { key: readFileSync(keyFile), cert: readFileSync(certificateFile) };

const server = createServer(tls, (request, response) => {
  response.statusCode = request.headers.authorization === `Bearer ${secret}` ? 200 : 401;
  response.end(request.url === "/large" ? large : '{"paid": true}');
});
server.listen(0, "127.0.0.1", () => {
  console.log(/** @type {import("node:net").AddressInfo} */ (server.address()).port);
});
