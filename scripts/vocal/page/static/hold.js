// The talk button. It is held by a pointer or by Space. Enter, or a screen reader's click, latches it.

const TAIL_MS = 250; // People let go during their last syllable.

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
    addEventListener("keydown", (event) => {
      const isForAnother = event.target !== button && event.target.closest("button, input");
      if (event.key !== " " || isForAnother || button.hidden) return;
      event.preventDefault();
      set(true);
    });
    addEventListener("keyup", (event) => {
      if (event.key !== " " || !this.#isDown) return;
      event.preventDefault();
      set(false);
    });
  }

  get isHeld() {
    return this.#isDown || performance.now() < this.#heldUntil;
  }
}
