/** What the build tells the page and the worker. */

export interface Part {
  name: string;
  modules: string[];
  bytes: number;
  isNeededFirst: boolean;
}

export interface Sample {
  name: string;
  about: string;
  text: string;
}

export interface Manifest {
  parts: Part[];
  runtimeBytes: number;
}

export interface Samples {
  welcome: Sample;
  examples: Sample[];
  library: Sample[];
}

declare global {
  const MANIFEST: Manifest;
  const SAMPLES: Samples;
}
