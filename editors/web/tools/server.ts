import { context } from "esbuild";
import { DIST } from "./paths.ts";

/** Serves the built site to this machine alone. With no port, on the first free one from 8000. */
export async function serve(port?: number): Promise<{ url: string; close(): Promise<void> }> {
  const server = await context({ logLevel: "silent" });
  const served = await server.serve({ servedir: DIST, host: "127.0.0.1", port });
  return { url: `http://127.0.0.1:${served.port}/`, close: () => server.dispose() };
}
