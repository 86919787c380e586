import { serve } from "./server.ts";

const { url } = await serve(process.env.PORT ? Number(process.env.PORT) : undefined);
console.log(`The editor is at ${url}. Ctrl-C ends it.`);
