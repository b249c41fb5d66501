/** What the page says about its study. */
interface Study {
  slug: string;
  title: string;
  welcome: string;
  consent: string;
  rate: number;
  loudness: number;
  records: boolean;
  breaks: { minutes: number | null; trials: number | null };
  refusal: string;
  minutes: number;
  /** Whether the listener came from a recruitment panel. */
  panel: boolean;
  preview: boolean;
  consent_version: string;
  id_parameters: string[];
  kept_parameters: string[];
  words: Record<string, string>;
}

/** What every part says about itself. Each paradigm adds its own settings. */
interface Part {
  question: string;
  instructions: string;
  reference: boolean;
  replays: number | null;
  module: string;
  gap_ms: number;
  comment?: boolean;
  comment_length?: number;
  speeded?: boolean;
  answer_from?: "end" | "onset";
  deadline_ms?: number | null;
  response_keys?: string[];
  /** A speeded part's answers, in the order shown. */
  choices?: string[];
  scale?: Point[];
  examples: { label: string; audio: string }[];
}

interface LabelPart extends Part {
  labels: { name: string; description: string; exclusive: boolean }[];
  follow_up: { when: string[]; question: string; labels: string[] } | null;
}

interface Step {
  id: string;
  position: number;
  paradigm: string;
  part: number;
  audio: string[];
  /** Its own, which `Trial.part` then has in place of the part's. */
  question?: string;
  /** The part's other questions, each as this step asks it. */
  further_questions?: Record<string, string>;
  text?: string;
  /** The words of a recording's context. */
  context?: string;
  labels?: string[];
  practice?: boolean;
  expected?: string;
  /** Other ways to write the words of an expected transcript, each with its standard one. */
  spellings?: Record<string, string>;
}

interface Status {
  state: string;
  steps: Step[];
  parts: Record<number, Part>;
  total: number;
  completion_code?: string | null;
  return_url?: string | null;
}

/** What a paradigm's `run` is given. */
interface Trial<P extends Part = Part> {
  step: Step;
  part: P;
  clips: AudioBuffer[];
  token: string;
  state: TrialState;
  pace?: Pace;
  /** Where the listener may add a comment. `showTrial` puts it on the screen. */
  commentBox?: HTMLElement;
  /** Its answer has just been taken back. */
  undone?: boolean;
  /** Set by whatever shows the trial. Frees its clips for listening to beside feedback. */
  review?: () => void;
  /** Set likewise. Locks a further control with the others, and may first play the trial `anew`. */
  extend?: (control: HTMLFieldSetElement, anew: boolean) => void;
}

// biome-ignore lint/suspicious/noExplicitAny: its shape is each paradigm's own, and is typed there.
type Own = any;

/** Outlives a reload. Replace a list in it rather than changing one, or it is not saved. */
interface TrialState {
  plays: number[];
  /** How long its answers have been open. */
  ms: number;
  heard?: boolean;
  /** How often it has been played anew for a further question. These are no replays. */
  anew?: number;
  /** It has been played again for someone who came back to it. */
  repeated?: boolean;
  /** As much of the answer as has been given, in a form of the paradigm's own. */
  draft?: Own;
  comment?: string;
}

/** Times a speeded trial. */
interface Pace {
  /** `start` is on the audio clock. It calls `unlock` when answers open. */
  lastClip(clip: AudioBuffer, start: number, unlock: () => void): void;
  /** The page was reloaded after the clips had been heard. */
  heardBefore(): void;
  reactionTime(): number | null;
}

interface Point {
  value: number;
  label: string;
}

/** A module in paradigms/. */
interface Paradigm {
  run(trial: Trial): Promise<Answer>;
  /** Whether its answer can be taken back. By default, one that is timed can be. */
  undoable?: boolean;
  /** One of its choices in the listener's words. */
  describe?(answer: string, part: Part): string;
  /** For feedback, where an answer is more than one choice or number. */
  compare?(given: Own, expected: string, part: Own, step: Step): Comparison;
}

interface Comparison {
  given: string;
  expected: string;
  verdict: "right" | "nearly_right" | "wrong";
}

/** One row of answer buttons. */
interface Asked {
  choices: Choice<Own>[];
  legend?: string;
  className?: string;
}

/** The body of an answer, or the `upload` that stands in for one. */
type Answer = { answer: unknown; upload?: Promise<unknown> } & Record<string, unknown>;

interface Choice<T> {
  value: T;
  label: string;
  detail?: string;
  /** Its keyboard shortcut, where that is not its place in the row. */
  key?: string;
}

interface Navigator {
  audioSession?: { type: string };
}
