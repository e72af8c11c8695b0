// The talk button. It is held by a pointer or by Space. Enter, or a screen reader's click, latches it.

const TAIL_MS = 250; // People let go during their last syllable.
const TAP_MS = 300;

export class Hold {
  #isDown = false;
  #heldUntil = 0;

  constructor(button, onChange) {
    const set = (isDown) => {
      if (isDown === this.#isDown || (isDown && (button.hidden || button.ariaDisabled === "true"))) return;
      this.#isDown = isDown;
      this.#heldUntil = performance.now() + TAIL_MS;
      button.ariaPressed = String(isDown);
      onChange();
      if (!isDown) setTimeout(onChange, TAIL_MS + 1);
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
    let clicked, pressed;
    addEventListener("pointerdown", ({ target }) => (clicked = target.closest("button, label")));
    addEventListener("keydown", (event) => {
      if (event.key === "Tab") clicked = undefined;
      if (event.key !== " " || button.hidden) return;
      event.preventDefault();
      if (event.repeat) return;
      const control = event.target.closest("button, input");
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
