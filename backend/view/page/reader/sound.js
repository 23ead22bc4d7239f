// Music, sounds and voices.

class Sound {
  static FADE_MS = 600;
  static TICK_MS = 40;

  #music; // {asset, audio, level, goal, rate}
  #tracks = new Set(); // with those that are fading out
  #voice;
  #timer;

  // `volumes` has the reader's own, and `onMissing` gets the path of what cannot be played.
  constructor(assets, volumes, onMissing) {
    Object.assign(this, { assets, volumes, onMissing });
  }

  get isSpeaking() {
    return Boolean(this.#voice) && !this.#voice.paused && !this.#voice.error;
  }

  play(music, cues = []) {
    const { fadeMs = Sound.FADE_MS } = cues.findLast(cue => cue.op === "core:bgm")?.args ?? {};
    const rate = Sound.TICK_MS / Math.max(fadeMs, 1);
    const isAskedAgain = this.#music?.audio?.ended && cues.some(cue => cue.op === "core:bgm");
    if (music?.asset !== this.#music?.asset || isAskedAgain) {
      if (this.#music) Object.assign(this.#music, { goal: 0, rate });
      this.#music = music && { asset: music.asset, audio: this.#start(music.asset, 0, "music"), level: 0 };
      if (this.#music?.audio) this.#tracks.add(this.#music);
    }
    if (this.#music?.audio) {
      Object.assign(this.#music, { goal: music.volume, rate: rate * Math.max(music.volume, 0.1) });
      this.#music.audio.loop = music.loop;
    }
    this.mix();
    for (const { op, args } of cues)
      if (op === "core:se") this.#start(args.asset, (args.volume ?? 1) * this.volumes.sound, "sound");
  }

  // With no path, whoever was speaking falls silent.
  speak(path) {
    this.#voice?.pause();
    this.#voice = path ? this.#start(path, this.volumes.voice, "voice") : null;
  }

  mix() {
    clearTimeout(this.#timer);
    for (const track of this.#tracks) {
      track.level = within(track.goal, track.level - track.rate, track.level + track.rate);
      track.audio.volume = track.level * this.volumes.music;
      if (track !== this.#music && !track.level) {
        track.audio.pause();
        this.#tracks.delete(track);
      }
    }
    if ([...this.#tracks].some(track => track.level !== track.goal))
      this.#timer = setTimeout(() => this.mix(), Sound.TICK_MS);
  }

  #start(path, volume, kind) {
    const src = this.assets.url(path);
    if (!src) return void this.onMissing(path, kind);
    const audio = byId("sounds").appendChild(make("audio", { src, volume, className: kind, title: path }));
    audio.onpause = () => audio.remove();
    // Being stopped before it has begun is no fault.
    audio.play().catch(({ name }) => {
      audio.remove();
      if (name !== "NotSupportedError") return;
      this.assets.missing.add(path);
      this.onMissing(path, kind);
    });
    return audio;
  }
}
