/** The page's side of the worker. Requests take turns, and a worker that does not listen is replaced. */

import type { Files, FromWorker, Methods, News, Source, ToWorker } from "./messages.ts";

/** The worker was ended before it answered. */
export class Ended extends Error {}

export interface EngineListener {
  hear(news: News, about: Source): void;
  crashed(reason: string): void;
  /** The user's own files, for a new worker. */
  files(): Promise<Files>;
}

interface Running {
  source: Source;
  resolve(value: unknown): void;
  reject(error: Error): void;
  isLoading: boolean;
}

export class Engine {
  private worker?: Worker;
  private running?: Running;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly listener: EngineListener) {}

  ask<M extends keyof Methods>(method: M, source: Source, given: Methods[M][0]): Promise<Methods[M][1]> {
    const answer = this.queue.then(async () => {
      const isLoading = !this.worker;
      if (isLoading) await this.start();
      return new Promise((resolve, reject) => {
        if (!this.worker) return reject(new Ended());
        this.running = { source, resolve, reject, isLoading };
        this.send({ request: JSON.stringify({ ...source, method, arguments: given }) });
      });
    });
    this.queue = answer.catch(() => {});
    return answer as Promise<Methods[M][1]>;
  }

  write(files: Files): void {
    this.send({ files });
  }

  /** Ask the work in hand to give way. */
  interrupt(): void {
    if (this.running) this.send({ interrupt: true });
  }

  /** End the worker if it is still on the same work after so many milliseconds. Loading may take any time. */
  insistAfter(patience: number, evenIfLoading: boolean): void {
    const running = this.running;
    if (!running) return;
    setTimeout(
      () => this.running === running && (evenIfLoading || !running.isLoading) && this.end(),
      patience,
    );
  }

  /** The next request starts a new worker. */
  end(): void {
    this.worker?.terminate();
    this.running?.reject(new Ended());
    this.worker = this.running = undefined;
  }

  private async start(): Promise<void> {
    this.worker = new Worker("worker.js", { type: "module" });
    this.worker.onmessage = ({ data }) => this.receive(data);
    this.worker.onerror = () => this.receive({ crash: "the worker could not be started" });
    this.write(await this.listener.files());
  }

  private send(message: ToWorker): void {
    this.worker?.postMessage(message);
  }

  private receive(message: FromWorker): void {
    const running = this.running;
    if ("crash" in message) {
      this.listener.crashed(message.crash);
      this.end();
    } else if ("value" in message || "error" in message) {
      this.running = undefined;
      if ("value" in message) running?.resolve(message.value);
      else running?.reject(new Error(message.error));
    } else if (running) {
      running.isLoading = "loading" in message;
      this.listener.hear(message, running.source);
    }
  }
}
