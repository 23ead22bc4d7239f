// Tells a tap that was meant for what is on the screen from one that was meant for what was there a moment ago.

class TapGuard {
  static REACH = 24; // px
  static DOUBLE_MS = 400;
  static RHYTHM_MS = 800; // someone who is tapping through the lines

  #last;

  // A stray one is the second half of a double tap on a button, or lands on a button while tapping through.
  isStray({ x, y, time, isButton }) {
    const last = this.#last,
      gap = last && Math.hypot(x - last.x, y - last.y) < TapGuard.REACH ? time - last.time : Infinity;
    const isStray = last?.isButton ? gap < TapGuard.DOUBLE_MS : isButton && gap < TapGuard.RHYTHM_MS;
    if (!(isStray && last.isButton)) this.#last = { x, y, time, isButton: isButton && !isStray };
    return isStray;
  }
}
