// Has the listener set their volume, on a chime as loud as the study's clips.

import { button, clicked, element, study, tell, word } from "./page.js";
import { context, play, stop } from "./sound.js";

const NOTES_HZ = [392, 494, 587];
const NOTE_SECONDS = 0.35;

function chime() {
  const note = Math.round(NOTE_SECONDS * study.rate);
  const buffer = context.createBuffer(1, note * NOTES_HZ.length, study.rate);
  // A steady tone's LUFS is near its peak in dB, and each note's swell costs it 4 dB.
  const peak = Math.min(0.5, 10 ** ((study.loudness + 4) / 20));
  const samples = buffer.getChannelData(0);
  for (let i = 0; i < samples.length; i++) {
    const swell = Math.sin((Math.PI * (i % note)) / note) ** 2;
    const hz = NOTES_HZ[Math.floor(i / note)];
    samples[i] = peak * swell * Math.sin((2 * Math.PI * hz * i) / study.rate);
  }
  return buffer;
}

export async function checkSound() {
  const sound = chime();
  const listen = button(word("sound_play"), "clip");
  // Enter plays it, until there is a button to go on.
  listen.dataset.key = "ENTER";
  const heard = Object.assign(button(word("sound_heard")), { disabled: true });
  listen.onclick = async () => {
    if (await play([sound], 0, (_, on) => listen.classList.toggle("playing", on))) {
      heard.disabled = false;
    }
  };
  const help = element("p", { className: "hint" }, word("sound_help"));
  tell("sound", element("div", { className: "clips" }, listen), heard, help);
  await clicked(heard);
  stop();
}
