// The talk button. It is held by a pointer or by Space. Enter, or a screen reader's click, latches it.

const TAIL_MS = 250; // People let go during their last syllable.
const TAP_MS = 300;

export class Hold {
  #isDown = false;
  #heldUntil = 0;

  // `onChange` gets whether it is down. It is called once more when `isHeld` ends.
  constructor(button, isAllowed, onChange) {
    const set = (isDown) => {
      if (isDown === this.#isDown || (isDown && !isAllowed())) return;
      this.#isDown = isDown;
      this.#heldUntil = performance.now() + TAIL_MS;
      onChange(isDown);
      if (!isDown) setTimeout(() => onChange(this.#isDown), TAIL_MS + 5);
    };
    this.release = () => set(false);
    button.onpointerdown = (event) => {
      if (event.button) return;
      button.setPointerCapture(event.pointerId);
      set(true);
    };
    button.onpointerup = button.onpointercancel = this.release;
    button.oncontextmenu = (event) => event.preventDefault();
    button.onclick = (event) => event.detail === 0 && set(!this.#isDown);
    addEventListener("blur", this.release);

    // Space talks wherever the focus is. Only a tap, on a control that the keyboard went to, presses that.
    // The same holds in a tab that can't talk, where a click on Mute would otherwise leave Space to undo it.
    let clicked, pressed;
    addEventListener("pointerdown", ({ target }) => (clicked = target.closest("button, label")));
    addEventListener("keydown", (event) => {
      if (event.key === "Tab") clicked = undefined;
      const control = event.key === " " && event.target.closest("button, input");
      if (event.key !== " " || (button.hidden && !control)) return;
      event.preventDefault();
      if (event.repeat) return;
      pressed = { at: event.timeStamp, control: control !== button && !clicked?.contains(control) && control };
      set(true);
    });
    addEventListener("keyup", (event) => {
      if (event.key !== " " || !pressed) return;
      event.preventDefault();
      set(false);
      if (pressed.control && event.timeStamp - pressed.at < TAP_MS) {
        this.#heldUntil = 0;
        pressed.control.click();
      }
      pressed = undefined;
    });
  }

  get isHeld() {
    return this.#isDown || performance.now() < this.#heldUntil;
  }
}
