import { RoostError } from "../../../../../../../src/core/errors.ts";

/** A frame of the spoken model of a line, or with no shape the gap before, between or after lines. */
export interface State {
  line: number;
  shape?: Float32Array;
}

/** One byte each, for the way back. */
const MAX_CELLS = 1e9;

// Costs are on the scale of a cosine distance, where unrelated frames are 1 apart.
const VOICE_IN_GAP = 0.9;
const SILENCE_IN_LINE = 0.25;
/** For holding a sound, moving on, and passing over one or two frames of the model. */
const STEPS = [0.08, 0, 0.15, 0.6];

export function distance(a: Float32Array, b: Float32Array): number {
  let product = 0;
  for (let at = 0; at < a.length; at++) product += (a[at] as number) * (b[at] as number);
  return 1 - product;
}

/** The cheapest way through all the states in order (Viterbi): the state of each frame. Silent frames are undefined. */
export function warp(frames: (Float32Array | undefined)[], states: State[]): { path: State[]; cost: number } {
  const width = states.length;
  if (frames.length * width > MAX_CELLS) {
    throw new RoostError(
      "too-long",
      "The recording is too long to align at once.",
      "Cut it into parts of under 10 minutes.",
    );
  }
  const back = new Uint8Array(frames.length * width);
  const shapes = states.map(({ shape }) => shape);
  let costs = new Float64Array(width).fill(Number.POSITIVE_INFINITY).fill(0, 0, 1);
  let next = new Float64Array(width);
  for (const [time, frame] of frames.entries()) {
    for (let state = 0; state < width; state++) {
      const shape = shapes[state];
      let best = (costs[state] as number) + (shape && frame ? (STEPS[0] as number) : 0);
      for (let step = 1; step < STEPS.length && step <= state; step++) {
        // Words are not got through in silence.
        const cost = (costs[state - step] as number) + (STEPS[step] as number) + (shape && !frame ? step : 0);
        if (cost >= best) continue;
        best = cost;
        back[time * width + state] = step;
      }
      if (frame) next[state] = best + (shape ? distance(frame, shape) : VOICE_IN_GAP);
      else next[state] = best + (shape ? SILENCE_IN_LINE : 0);
    }
    [costs, next] = [next, costs];
  }
  if (!Number.isFinite(costs[width - 1])) {
    throw new RoostError(
      "too-short",
      "The recording is too short for these lyrics.",
      "Check that they belong together.",
    );
  }
  const path: State[] = [];
  for (let time = frames.length - 1, state = width - 1; time >= 0; time--) {
    path.push(states[state] as State);
    state -= back[time * width + state] as number;
  }
  return { path: path.reverse(), cost: costs[width - 1] as number };
}
