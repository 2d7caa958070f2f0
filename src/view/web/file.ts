// A model's text: in the editor, on the disk, and as a draft in the browser while the two differ.
import { call, type Start } from "./api";
import { isLSystem } from "./language";

const BLANK_LSYSTEM = "angle: 25\nsteps: 3\naxiom: F\nF -> F[+F]F[-F]F\n";
const BLANK = `module Bud(float size) extends Sphere(0.03);

const float angle = 30;   // angle of a branch, degrees
const float shrink = 0.7; // length of a shoot, as a share of its mother's

protected void init() [
    Axiom ==> D(0.02) Bud(1);
]

public void run() [
    Bud(size) ==> F(size) RH(90) [ RU(angle) Bud(shrink * size) ] [ RU(-angle) Bud(shrink * size) ];
]
`;

interface Draft { text: string; base: string | null }

export class ModelFile {
  text: string;
  // What the editor's text was made from; null if there is no such file yet.
  private base: string | null;
  // The disk's text, if both it and the editor's have moved on from the base.
  rival?: string;
  private saves = 0;
  private readonly key: string;

  private constructor(folder: string, readonly name: string, disk: string | null, readonly isProject: boolean) {
    this.key = `draft:${folder}/${name}`;
    const draft = JSON.parse(localStorage.getItem(this.key) ?? "null") as Draft | null;
    this.text = draft?.text ?? disk ?? (isLSystem(name) ? BLANK_LSYSTEM : BLANK);
    this.base = draft ? draft.base : disk;
    this.notice(disk);
  }

  static async open({ folder }: Start, name: string): Promise<ModelFile> {
    const { text, isProject } = await call("read", { model: name });
    return new ModelFile(folder, name, text, Boolean(isProject));
  }

  get isBundled(): boolean {
    return this.name.startsWith("@");
  }

  get shortName(): string {
    return this.name.replace(/^.*\//, "");
  }

  get isDirty(): boolean {
    return this.text !== this.base;
  }

  edit(text: string): void {
    this.text = text;
    localStorage.removeItem(this.key);
    try {
      if (this.isDirty) localStorage.setItem(this.key, JSON.stringify({ text, base: this.base } satisfies Draft));
    } catch {
      // The text is too long for a draft. The browser still asks before it leaves the page.
    }
  }

  private notice(disk: string | null): void {
    this.rival = undefined;
    if (disk === this.base) return;
    if (disk !== null && this.isDirty && disk !== this.text) {
      this.rival = disk;
      return;
    }
    this.base = disk;
    this.edit(disk ?? this.text);
  }

  // Takes over what another editor has saved, unless that would lose unsaved text.
  async refresh(): Promise<void> {
    if (this.isBundled || this.isProject) return;
    const saves = this.saves, { text } = await call("read", { model: this.name });
    if (saves === this.saves) this.notice(text);
  }

  resolve(keepsMine: boolean): void {
    this.base = this.rival ?? this.base;
    this.rival = undefined;
    this.edit(keepsMine ? this.text : this.base ?? this.text);
  }

  // Under another name it must be a new file, and this one is as it was on the disk.
  async save(name = this.name): Promise<void> {
    const { text } = this, isCopy = name !== this.name;
    this.saves++;
    await call("save", { model: name, text, bundled: this.isBundled ? 1 : undefined, base: isCopy ? undefined : this.base ?? undefined });
    this.saves++;
    if (isCopy) return localStorage.removeItem(this.key);
    this.base = text;
    this.rival = undefined;
    this.edit(this.text);
  }
}
