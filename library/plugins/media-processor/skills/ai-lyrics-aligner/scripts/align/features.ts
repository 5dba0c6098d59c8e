import FFT from "fft.js";

export const RATE = 16_000;
export const FRAME_SECONDS = 0.02;
const HOP = RATE * FRAME_SECONDS;
const WINDOW = 512;
const BANDS = 24;
const CEPSTRA = 12;

export interface Frame {
  /** What is being said, with loudness and pitch left out. */
  shape: Float32Array;
  decibels: number;
}

const mel = (hertz: number) => Math.log(1 + hertz / 700);

/** Mel-frequency cepstra, one frame each 20 ms. `scale` moves every frequency, as a shorter throat would. */
export function framesOf(samples: Float32Array, scale = 1): Frame[] {
  const fft = new FFT(WINDOW);
  const spectrum = fft.createComplexArray() as number[];
  const taper = Array.from({ length: WINDOW }, (_, at) => 0.5 - 0.5 * Math.cos((2 * Math.PI * at) / WINDOW));
  const bandAt = Array.from(
    { length: WINDOW / 2 },
    (_, bin) => ((mel((scale * bin * RATE) / WINDOW) - mel(100)) / (mel(6000) - mel(100))) * (BANDS + 1),
  );
  const cosines = Array.from({ length: CEPSTRA }, (_, order) =>
    Array.from({ length: BANDS }, (_, band) => Math.cos((Math.PI * (order + 1) * (band + 0.5)) / BANDS)),
  );
  return Array.from({ length: Math.floor(samples.length / HOP) }, (_, index) => {
    const start = index * HOP + (HOP - WINDOW) / 2;
    fft.realTransform(
      spectrum,
      taper.map((weight, at) => weight * ((samples[start + at] ?? 0) - 0.9 * (samples[start + at - 1] ?? 0))),
    );
    const bands = new Float64Array(BANDS + 2);
    for (const [bin, place] of bandAt.entries()) {
      if (place < 0 || place >= BANDS + 1) continue;
      const power = (spectrum[2 * bin] ?? 0) ** 2 + (spectrum[2 * bin + 1] ?? 0) ** 2;
      const lower = Math.floor(place);
      bands[lower] = (bands[lower] ?? 0) + power * (1 - (place - lower));
      bands[lower + 1] = (bands[lower + 1] ?? 0) + power * (place - lower);
    }
    const energy = bands.reduce((sum, power) => sum + power, 1e-12);
    // The floor keeps bands that hold only noise from shaping the frame.
    const logs = bands.subarray(1, BANDS + 1).map((power) => Math.log(power + energy * 1e-4));
    const shape = Float32Array.from(cosines, (row) =>
      row.reduce((sum, weight, band) => sum + weight * (logs[band] ?? 0), 0),
    );
    return { shape, decibels: 10 * Math.log10(energy) };
  });
}

/** Which frames hold a voice: those well above the noise, and not far below the loud ones. */
export function voicedIn(frames: Frame[]): boolean[] {
  const levels = frames.map(({ decibels }) => decibels).sort((a, b) => a - b);
  const at = (share: number) => levels[Math.floor(levels.length * share)] ?? 0;
  const threshold = Math.max(at(0.98) - 32, Math.min(at(0.05) + 6, at(0.98) - 12), -60);
  return frames.map(({ decibels }) => decibels > threshold);
}

/** Unit vectors, after removing what is constant in one voice, so that two voices can be compared. */
export function normalise(frames: Frame[], voiced: boolean[]): Float32Array[] {
  const sample = frames.filter((_, index) => voiced[index]);
  const average = (of: (shape: Float32Array) => number) =>
    sample.reduce((sum, { shape }) => sum + of(shape), 0) / sample.length;
  const means = Array.from({ length: CEPSTRA }, (_, order) => average((shape) => shape[order] ?? 0));
  const spreads = means.map((mean, order) => Math.sqrt(average((shape) => ((shape[order] ?? 0) - mean) ** 2)));
  return frames.map(({ shape }) => {
    // Higher orders say more of the singer than of the words.
    const scaled = shape.map(
      (value, order) => (value - (means[order] ?? 0)) / (spreads[order] || 1) / Math.sqrt(1 + order / 3),
    );
    const length = Math.hypot(...scaled) || 1;
    return scaled.map((value) => value / length);
  });
}
