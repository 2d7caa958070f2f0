// The 3D view. It draws only when something has changed.
import {
  BufferAttribute, BufferGeometry, CanvasTexture, Color, DirectionalLight, HemisphereLight, Mesh, PlaneGeometry,
  Points, PointsMaterial, Raycaster, Scene, ShadowMaterial, Vector2, Vector3, WebGLRenderer, type Box3,
} from "three";
import { Camera, flatAngles } from "./camera";
import { div, fill, h, iconButton, rounded, span } from "./dom";
import type { Bytes } from "./packet";
import { Shapes, type Triple } from "./shapes";

const MARKED = new Color(0xff7a1a), SELECTED = new Color(0xe6289b), FADED = new Color(0x9aa39d);
const PICK_PIXELS = 7, SCALE_PIXELS = 130, MAX_SHADOWED_SHAPES = 1_000_000;

export type Marks = Map<number, Triple>;

// Nodes without a shape, such as buds, are lit as dots.
function dots(color: Color, size: number): Points {
  const disc = h("canvas", { width: 32, height: 32 }), pen = disc.getContext("2d");
  if (pen) {
    pen.fillStyle = "white";
    pen.arc(16, 16, 15, 0, 2 * Math.PI);
    pen.fill();
  }
  const material = new PointsMaterial({
    color, size, sizeAttenuation: false, map: new CanvasTexture(disc), alphaTest: 0.5, transparent: true, depthTest: false,
  });
  return Object.assign(new Points(new BufferGeometry(), material), { frustumCulled: false, visible: false });
}

function placeDots(points: Points, positions: Triple[]): void {
  points.geometry.dispose();
  points.geometry = new BufferGeometry().setAttribute("position", new BufferAttribute(new Float32Array(positions.flat()), 3));
  points.visible = positions.length > 0;
}

export class Stage {
  readonly tools = div("stage-tools", iconButton("fit", "Fit", () => this.fit(), "F"));
  readonly element: HTMLElement;
  readonly camera: Camera;
  shapes?: Shapes;
  private readonly canvas = h("canvas", {
    tabIndex: 0, role: "img", ariaLabel: "The plant. Arrow keys turn it, + and - zoom, F fits it.",
  });
  private readonly scaleBar = div("scale-bar");
  private readonly legend = div("legend");
  private readonly labels = div("labels");
  private readonly scene = new Scene();
  private readonly sun = new DirectionalLight(0xfff6e8, 2);
  private readonly ground = new Mesh(new PlaneGeometry(), new ShadowMaterial({ opacity: 0.16, depthWrite: false }));
  private readonly markDots = dots(MARKED, 7);
  private readonly selectionDot = dots(SELECTED, 11);
  private readonly renderer?: WebGLRenderer;
  private marks: Marks = new Map();
  private selection = 0;
  private retired: Shapes[] = [];
  private isDue = false;

  constructor(onPick?: (pick: () => number) => void) {
    this.element = div("stage", this.canvas, this.labels, this.tools, div("stage-keys", this.legend, this.scaleBar));
    this.camera = new Camera(this.canvas, () => this.redraw());
    try {
      this.renderer = new WebGLRenderer({ canvas: this.canvas, antialias: true, alpha: true });
      Object.assign(this.renderer.shadowMap, { enabled: true, autoUpdate: false });
    } catch {
      this.element.append(div("empty", "This browser has no WebGL, so it cannot draw the plant."));
    }
    const sky = new HemisphereLight(0xffffff, 0xb4ae9e, 1.9);
    sky.position.set(0, 0, 1);
    this.sun.shadow.mapSize.setScalar(2048);
    this.ground.receiveShadow = true;
    this.scene.add(sky, this.sun, this.sun.target, this.ground, this.markDots, this.selectionDot);
    new ResizeObserver(() => this.resize()).observe(this.element);
    this.canvas.addEventListener("keydown", (event) => event.key.toLowerCase() === "f" && this.fit());
    const pressed = new Vector2();
    this.canvas.addEventListener("pointerdown", (event) => pressed.set(event.offsetX, event.offsetY));
    this.canvas.addEventListener("click", (event) => {
      const released = new Vector2(event.offsetX, event.offsetY);
      if (released.distanceTo(pressed) < 4) onPick?.(() => this.pick(released));
    });
  }

  // How many shapes turn smoothly. Without a graphics card that is few.
  get capacity(): number {
    const gl = this.renderer?.getContext(), about = gl?.getExtension("WEBGL_debug_renderer_info");
    const name = about ? String(gl?.getParameter(about.UNMASKED_RENDERER_WEBGL)) : "";
    return /swiftshader|llvmpipe|basic render/i.test(name) ? 30_000 : 400_000;
  }

  show(bytes?: Bytes): void {
    if (this.shapes) this.retired.push(this.shapes);
    this.shapes?.group.removeFromParent();
    this.shapes = bytes && new Shapes(bytes);
    this.marks = new Map();
    this.selection = 0;
    this.markDots.visible = this.selectionDot.visible = this.ground.visible = false;
    if (this.shapes) {
      this.scene.add(this.shapes.group);
      this.light(this.shapes.bounds, this.shapes.head.shown);
    }
    const { labels = [], legend } = this.shapes?.head ?? {};
    fill(this.labels, ...labels.map(({ text }) => span("", text)));
    this.legend.hidden = !legend;
    if (legend) {
      const ramp = div("ramp");
      ramp.style.background = `linear-gradient(to right, ${legend.colors.join()})`;
      fill(this.legend, h("b", {}, legend.title), ramp, span("", rounded(legend.low)), span("", rounded(legend.high)));
    }
    this.redraw();
  }

  fit(): void {
    if (this.shapes) this.camera.fit(this.shapes.bounds);
  }

  private light(box: Box3, shapes: number): void {
    const centre = box.getCenter(new Vector3()), radius = box.min.distanceTo(box.max) / 2 || 1;
    this.sun.castShadow = shapes <= MAX_SHADOWED_SHAPES;
    this.sun.target.position.copy(centre);
    this.sun.position.set(-0.3, -0.45, 1).setLength(2 * radius).add(centre);
    this.sun.shadow.normalBias = radius / 300;
    Object.assign(this.sun.shadow.camera, {
      left: -radius, right: radius, bottom: -radius, top: radius, near: radius / 2, far: 6 * radius,
    }).updateProjectionMatrix();
    this.ground.position.set(centre.x, centre.y, box.min.z - radius / 200);
    this.ground.scale.setScalar(6 * radius);
    this.ground.visible = !flatAngles(box);
    if (this.renderer) this.renderer.shadowMap.needsUpdate = true;
  }

  mark(marks: Marks): void {
    if (!marks.size && !this.marks.size) return;
    this.marks = marks;
    this.repaint();
  }

  select(node: number, position?: Triple): void {
    this.selection = node;
    placeDots(this.selectionDot, position ? [position] : []);
    this.repaint();
  }

  private repaint(): void {
    const shapeless = new Map(this.marks);
    this.shapes?.paint((node, color) => {
      shapeless.delete(node);
      if (node === this.selection) color.copy(SELECTED);
      else if (this.marks.has(node)) color.copy(MARKED);
      else if (this.marks.size) color.lerp(FADED, 0.75);
    });
    placeDots(this.markDots, [...shapeless.values()]);
    this.redraw();
  }

  // Twigs and dots are too thin to hit, so near enough counts.
  private pick(pixel: Vector2): number {
    const { clientWidth: width, clientHeight: height } = this.canvas, raycaster = new Raycaster();
    raycaster.setFromCamera(new Vector2((2 * pixel.x) / width - 1, 1 - (2 * pixel.y) / height), this.camera.lens);
    const { ray } = raycaster;
    let nearest = 0, least = ((PICK_PIXELS * this.camera.height) / height) ** 2;
    const consider = (node: number, squared: number): void => {
      if (squared < least) [nearest, least] = [node, squared];
    };
    const hit = this.shapes?.hit(raycaster);
    if (hit) return hit;
    for (const [node, position] of this.marks) consider(node, ray.distanceSqToPoint(new Vector3(...position)));
    this.shapes?.eachAxis((node, start, end) => consider(node, ray.distanceSqToSegment(start, end)));
    return nearest;
  }

  private resize(): void {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!width || !height) return;
    this.renderer?.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    this.camera.resize(width / height);
    this.draw();
  }

  private redraw(): void {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => this.isDue && this.draw());
  }

  private draw(): void {
    this.isDue = false;
    if (this.shapes) this.camera.enclose(this.shapes.bounds);
    this.renderer?.render(this.scene, this.camera.lens);
    // Only now, so that the shaders which the new shapes share with them are not compiled again.
    for (const shapes of this.retired.splice(0)) shapes.dispose();
    this.drawScale();
    this.shapes?.head.labels.forEach(({ position }, i) => {
      const { x, y, z } = new Vector3(...position).project(this.camera.lens);
      const label = this.labels.children[i] as HTMLElement;
      label.hidden = Math.abs(z) > 1;
      Object.assign(label.style, { left: `${50 + 50 * x}%`, top: `${50 - 50 * y}%` });
    });
  }

  private drawScale(): void {
    const most = (SCALE_PIXELS * this.camera.height) / this.canvas.clientHeight;
    const power = 10 ** Math.floor(Math.log10(most));
    const length = power * ([5, 2].find((digit) => digit * power <= most) ?? 1);
    this.scaleBar.hidden = !this.shapes?.head.shapes;
    this.scaleBar.style.width = `${(SCALE_PIXELS * length) / most}px`;
    this.scaleBar.textContent = `${rounded(length)} ${length === 1 ? "unit" : "units"}`;
  }
}
