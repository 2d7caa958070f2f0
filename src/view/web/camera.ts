// An orbiting camera with z up. Angles are in degrees and mean what they do in `--camera`.
import { Box3, MathUtils, PerspectiveCamera, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

const MARGIN = 1.08, FLAT_MARGIN = 1.25, KEY_DEGREES = 10, KEY_ZOOM = 1.15;

export type Angles = [azimuth: number, elevation: number];

// A flat drawing is seen squarely.
export function flatAngles(box: Box3): Angles | undefined {
  const size = box.getSize(new Vector3()), thin = 0.04 * size.length();
  if (size.y < thin) return [0, 0];
  if (size.x < thin) return [90, 0];
  return size.z < thin ? [0, 89.9] : undefined;
}

export class Camera {
  readonly lens = new PerspectiveCamera(30);
  private readonly controls: OrbitControls;
  private readonly framed = new Box3();
  private fitted = { distance: 0, target: new Vector3() };
  private isAimed = false;

  constructor(canvas: HTMLElement, private readonly onChange: () => void) {
    this.lens.up.set(0, 0, 1);
    this.lens.position.set(0, -1, 0);
    this.controls = new OrbitControls(this.lens, canvas);
    this.controls.zoomToCursor = true;
    this.controls.addEventListener("change", onChange);
    this.controls.addEventListener("start", () => (this.isAimed = true));
    canvas.addEventListener("keydown", (event) => this.press(event));
  }

  get distance(): number {
    return this.controls.getDistance();
  }

  get angles(): Angles {
    const { x, y, z } = this.lens.position.clone().sub(this.controls.target);
    return [MathUtils.radToDeg(Math.atan2(x, -y)), MathUtils.radToDeg(Math.atan2(z, Math.hypot(x, y)))];
  }

  // The height of the view where it passes through the target.
  get height(): number {
    return 2 * this.distance * Math.tan(MathUtils.degToRad(this.lens.fov / 2));
  }

  private place([azimuth, elevation]: Angles, distance: number): void {
    const around = MathUtils.degToRad(azimuth), above = MathUtils.degToRad(MathUtils.clamp(elevation, -89.9, 89.9));
    this.lens.position
      .set(Math.sin(around) * Math.cos(above), -Math.cos(around) * Math.cos(above), Math.sin(above))
      .multiplyScalar(distance)
      .add(this.controls.target);
    this.controls.update();
    this.onChange();
  }

  private press(event: KeyboardEvent): void {
    const moves: Partial<Record<string, [number, number, number]>> = {
      ArrowLeft: [-1, 0, 0], ArrowRight: [1, 0, 0], ArrowUp: [0, 1, 0], ArrowDown: [0, -1, 0],
      "+": [0, 0, -1], "=": [0, 0, -1], "-": [0, 0, 1],
    };
    const move = moves[event.key], [azimuth, elevation] = this.angles;
    if (!move || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.isAimed = true;
    this.place([azimuth + KEY_DEGREES * move[0], elevation + KEY_DEGREES * move[1]], this.distance * KEY_ZOOM ** move[2]);
  }

  // For another model.
  reset(angles?: Angles): void {
    this.framed.makeEmpty();
    this.isAimed = Boolean(angles);
    if (angles) this.place(angles, 1);
  }

  get hasFramed(): boolean {
    return !this.framed.isEmpty();
  }

  // Until the user zooms or pans.
  private get isFollowing(): boolean {
    const { distance, target } = this.fitted;
    return Math.abs(this.distance - distance) + target.distanceTo(this.controls.target) < 1e-4 * distance;
  }

  // Draws back as the plant grows, but does not close in on a younger one.
  follow(box: Box3): void {
    if (!this.hasFramed) this.fit(box);
    else if (this.isFollowing && !this.framed.containsBox(box)) this.fit(box.clone().union(this.framed));
  }

  fit(box: Box3): void {
    const size = box.getSize(new Vector3());
    if (!size.length()) return;
    const spread = MathUtils.smoothstep(Math.min(size.x, size.y) / size.z, 1, 5);
    const angles = this.isAimed ? this.angles : flatAngles(box) ?? [25, 12 + 23 * spread];
    box.getCenter(this.controls.target);
    this.place(angles, 1);
    const turn = this.lens.quaternion.clone().invert(), slope = this.height / 2 / (flatAngles(box) ? FLAT_MARGIN : MARGIN);
    let distance = 0;
    for (let i = 0; i < 8; i++) {
      const { x, y, z } = new Vector3(i & 1, (i >> 1) & 1, i >> 2).subScalar(0.5).multiply(size).applyQuaternion(turn);
      distance = Math.max(distance, z + Math.max(Math.abs(x) / this.lens.aspect, Math.abs(y)) / slope);
    }
    this.place(angles, distance);
    this.framed.copy(box);
    this.fitted = { distance, target: this.controls.target.clone() };
  }

  resize(aspect: number): void {
    this.lens.aspect = aspect;
    if (this.hasFramed && this.isFollowing) this.fit(this.framed);
  }

  // Sets the near and far planes around the scene.
  enclose(box: Box3): void {
    this.lens.near = this.distance / 100;
    this.lens.far = this.distance + box.distanceToPoint(this.lens.position) + 8 * box.min.distanceTo(box.max);
    this.lens.updateProjectionMatrix();
  }
}
