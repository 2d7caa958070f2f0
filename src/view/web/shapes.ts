// A scene's batches as objects of three.js.
import {
  Box3, BufferAttribute, BufferGeometry, Color, DataTexture, DoubleSide, Group, InstancedBufferAttribute,
  InstancedMesh, LinearFilter, LinearMipmapLinearFilter, LineBasicMaterial, LineSegments, Matrix3, Matrix4,
  Mesh, MeshLambertMaterial, Points, PointsMaterial, RepeatWrapping, SRGBColorSpace, Vector3, type Raycaster,
} from "three";
import { floats, unpack, words, type Bytes, type Packet, type Span } from "./packet";

export type Triple = [number, number, number];

interface BatchHead extends Record<"positions" | "normals" | "uvs" | "colors" | "triangles" | "instances", Span> {
  kind: string;
  texture: number;
  opacity: number;
}

interface SceneHead {
  shapes: number;
  shown: number;
  low: Triple;
  high: Triple;
  batches: BatchHead[];
  textures: { width: number; height: number; texels: Span }[];
  labels: { text: string; position: Triple }[];
  fields: string[];
  legend?: { title: string; low: number; high: number; colors: string[] };
}

// The words of an instance.
const HEAD = 6, ORIGIN = 9, COLOR = 12, NODE = 13, STRIDE = 14;

const DENSE_CROWN = 20_000;
const LINEAR = Float32Array.from({ length: 256 }, (_, i) => new Color(i << 16).r);

export type Tint = (node: number, color: Color) => void;

interface Batch {
  numbers: Float32Array;
  words: Uint32Array;
  solid?: InstancedMesh;
  strokes?: BufferAttribute; // the colours of each instance's two ends
}

// Meshes that occur only a few times, as polygons do, are joined, since each batch costs a call to draw.
const FEW_INSTANCES = 4, FEW_BATCHES = 50;

interface Joined {
  mesh: Mesh;
  nodes: number[]; // by vertex
  colors: number[];
}

function readColor(color: Color, rgb: number): void {
  color.r = LINEAR[rgb & 255];
  color.g = LINEAR[(rgb >> 8) & 255];
  color.b = LINEAR[(rgb >> 16) & 255];
}

// Color.toArray serves all kinds of arrays, and is slow for it.
function writeColor({ r, g, b }: Color, channels: Record<number, number>, offset: number): void {
  channels[offset] = r;
  channels[offset + 1] = g;
  channels[offset + 2] = b;
}

function matricesOf(numbers: Float32Array): Float32Array {
  const matrices = new Float32Array((16 * numbers.length) / STRIDE);
  for (let from = 0, to = 0; to < matrices.length; from += STRIDE, to += 16) {
    for (let column = 0; column < 4; column++) {
      matrices[to + 4 * column] = numbers[from + 3 * column];
      matrices[to + 4 * column + 1] = numbers[from + 3 * column + 1];
      matrices[to + 4 * column + 2] = numbers[from + 3 * column + 2];
    }
    matrices[to + 15] = 1;
  }
  return matrices;
}

function vertexColors(data: Bytes, { colors }: BatchHead): Float32Array {
  return floats(data, colors).map((channel) => LINEAR[Math.round(channel * 255)] ?? 1);
}

function join(data: Bytes, heads: BatchHead[]): Omit<Joined, "mesh"> & { geometry: BufferGeometry } {
  const [positions, normals, uvs, colors, nodes, triangles] = Array.from({ length: 6 }, (): number[] => []);
  const matrix = new Matrix4(), turn = new Matrix3(), vector = new Vector3(), color = new Color();
  for (const head of heads) {
    const matrices = matricesOf(floats(data, head.instances)), marks = words(data, head.instances);
    const tints = vertexColors(data, head);
    const [position, normal, uv] = [head.positions, head.normals, head.uvs].map((span) => floats(data, span));
    for (let i = 0; i < marks.length / STRIDE; i++) {
      turn.getNormalMatrix(matrix.fromArray(matrices, 16 * i));
      readColor(color, marks[STRIDE * i + COLOR]);
      const side = matrix.determinant() < 0 ? -1 : 1;
      for (const corner of words(data, head.triangles)) triangles.push(nodes.length + corner);
      for (let k = 0; 3 * k < position.length; k++) {
        positions.push(...vector.fromArray(position, 3 * k).applyMatrix4(matrix));
        normals.push(...vector.fromArray(normal, 3 * k).applyNormalMatrix(turn).multiplyScalar(side));
        uvs.push(uv[2 * k], uv[2 * k + 1]);
        colors.push(...(tints.length ? color.fromArray(tints, 3 * k) : color));
        nodes.push(marks[STRIDE * i + NODE]);
      }
    }
  }
  const geometry = new BufferGeometry().setIndex(triangles);
  for (const [name, values] of Object.entries({ position: positions, normal: normals, uv: uvs, color: colors }))
    geometry.setAttribute(name, new BufferAttribute(new Float32Array(values), name === "uv" ? 2 : 3));
  return { geometry, nodes, colors };
}

export class Shapes {
  readonly group = new Group();
  readonly head: Packet<SceneHead>;
  readonly bounds: Box3;
  private readonly batches: Batch[] = [];
  private readonly joined: Joined[] = [];
  // Widened twigs would turn a crown of fine needles brown.
  private readonly isLeafy: boolean;
  private readonly textures: DataTexture[];
  private readonly materials = new Map<string, MeshLambertMaterial>();
  private readonly resources: { dispose(): void }[] = [];

  constructor(bytes: Bytes) {
    this.head = unpack<SceneHead>(bytes);
    this.bounds = new Box3(new Vector3(...this.head.low), new Vector3(...this.head.high));
    this.textures = this.head.textures.map(({ width, height, texels: [offset, size] }) =>
      Object.assign(this.own(new DataTexture(this.head.data.subarray(offset, offset + size), width, height)), {
        colorSpace: SRGBColorSpace, wrapS: RepeatWrapping, wrapT: RepeatWrapping, generateMipmaps: true,
        magFilter: LinearFilter, minFilter: LinearMipmapLinearFilter, needsUpdate: true,
      }));
    const twigs = this.head.batches.reduce((sum, { kind, instances }) => sum + (kind === "frustum" ? instances[1] : 0), 0);
    this.isLeafy = this.head.shown > DENSE_CROWN && twigs / (4 * STRIDE) < this.head.shown / 2;
    const rare = new Map<MeshLambertMaterial, BatchHead[]>();
    for (const head of this.head.batches) {
      if (head.kind !== "mesh" || head.instances[1] > 4 * STRIDE * FEW_INSTANCES || this.head.batches.length <= FEW_BATCHES) {
        this.batches.push(this.build(head));
        continue;
      }
      const material = this.materialFor(head, true), heads = rare.get(material) ?? [];
      heads.push(head);
      rare.set(material, heads);
    }
    for (const [material, heads] of rare) {
      const { geometry, ...rest } = join(this.head.data, heads), mesh = new Mesh(this.own(geometry), material);
      this.group.add(Object.assign(mesh, { castShadow: true, receiveShadow: true }));
      this.joined.push({ mesh, ...rest });
    }
    this.paint();
  }

  private own<Resource extends { dispose(): void }>(resource: Resource): Resource {
    this.resources.push(resource);
    return resource;
  }

  dispose(): void {
    for (const resource of this.resources) resource.dispose();
  }

  private build(head: BatchHead): Batch {
    const numbers = floats(this.head.data, head.instances);
    const batch: Batch = { numbers, words: words(this.head.data, head.instances) };
    if (head.triangles[1]) batch.solid = this.addSolid(head, numbers);
    // A line along its axis keeps a twig in sight when it is thinner than a pixel.
    if (["line", "point"].includes(head.kind) || (head.kind === "frustum" && head.opacity === 1 && !head.texture))
      batch.strokes = this.addStrokes(head.kind, numbers);
    return batch;
  }

  private materialFor({ texture, opacity }: BatchHead, hasColors: boolean): MeshLambertMaterial {
    const key = [texture, opacity, hasColors].join();
    const material = this.materials.get(key) ?? this.own(new MeshLambertMaterial({
      side: DoubleSide, map: this.textures[texture - 1] ?? null, alphaTest: texture ? 0.5 * opacity : 0,
      opacity, transparent: opacity < 1, vertexColors: hasColors,
    }));
    this.materials.set(key, material);
    return material;
  }

  private addSolid(head: BatchHead, numbers: Float32Array): InstancedMesh {
    const { data } = this.head, count = numbers.length / STRIDE;
    const geometry = this.own(new BufferGeometry())
      .setIndex(new BufferAttribute(words(data, head.triangles), 1))
      .setAttribute("position", new BufferAttribute(floats(data, head.positions), 3))
      .setAttribute("normal", new BufferAttribute(floats(data, head.normals), 3));
    if (head.texture) geometry.setAttribute("uv", new BufferAttribute(floats(data, head.uvs), 2));
    if (head.colors[1]) geometry.setAttribute("color", new BufferAttribute(vertexColors(data, head), 3));
    // Given the count, the constructor would fill in as many matrices for nothing.
    const solid = this.own(new InstancedMesh(geometry, this.materialFor(head, head.colors[1] > 0), 0));
    solid.count = count;
    solid.instanceMatrix = new InstancedBufferAttribute(matricesOf(numbers), 16);
    solid.instanceColor = new InstancedBufferAttribute(new Float32Array(3 * count), 3);
    solid.castShadow = head.kind !== "plane";
    solid.receiveShadow = true;
    solid.frustumCulled = false;
    this.group.add(solid);
    return solid;
  }

  private addStrokes(kind: string, numbers: Float32Array): BufferAttribute {
    const count = numbers.length / STRIDE, ends = new Float32Array(6 * count), reach = kind === "point" ? 0 : 1;
    for (let i = 0; i < count; i++)
      for (let axis = 0; axis < 3; axis++) {
        ends[6 * i + axis] = numbers[STRIDE * i + ORIGIN + axis];
        ends[6 * i + 3 + axis] = ends[6 * i + axis] + reach * numbers[STRIDE * i + HEAD + axis];
      }
    const colors = new BufferAttribute(new Float32Array(6 * count), 3);
    const geometry = this.own(new BufferGeometry())
      .setAttribute("position", new BufferAttribute(ends, 3))
      .setAttribute("color", colors);
    const strokes = reach
      ? new LineSegments(geometry, this.own(new LineBasicMaterial({ vertexColors: true, color: 0xd8d8d8 })))
      : new Points(geometry, this.own(new PointsMaterial({ vertexColors: true, size: 4, sizeAttenuation: false })));
    strokes.frustumCulled = false;
    strokes.visible = kind !== "frustum" || !this.isLeafy;
    this.group.add(strokes);
    return colors;
  }

  // `tint` may change each shape's own colour.
  paint(tint?: Tint): void {
    const color = new Color();
    for (const { words, solid, strokes } of this.batches) {
      const faces = solid?.instanceColor;
      for (let i = 0; i < words.length / STRIDE; i++) {
        readColor(color, words[STRIDE * i + COLOR]);
        tint?.(words[STRIDE * i + NODE], color);
        if (faces) writeColor(color, faces.array, 3 * i);
        for (let end = 0; strokes && end < 2; end++) writeColor(color, strokes.array, 6 * i + 3 * end);
      }
      if (faces) faces.needsUpdate = true;
      if (strokes) strokes.needsUpdate = true;
    }
    for (const { mesh, nodes, colors } of this.joined) {
      const painted = mesh.geometry.getAttribute("color");
      nodes.forEach((node, i) => {
        color.fromArray(colors, 3 * i);
        tint?.(node, color);
        writeColor(color, painted.array, 3 * i);
      });
      painted.needsUpdate = true;
    }
  }

  // The node of the first shape that the ray hits, or 0.
  hit(raycaster: Raycaster): number {
    const hit = raycaster.intersectObjects(this.group.children.filter((child) => child instanceof Mesh), false).at(0);
    if (!hit) return 0;
    return this.batches.find(({ solid }) => solid === hit.object)?.words[STRIDE * (hit.instanceId ?? 0) + NODE]
      ?? this.joined.find(({ mesh }) => mesh === hit.object)?.nodes[hit.face?.a ?? 0] ?? 0;
  }

  eachAxis(visit: (node: number, start: Vector3, end: Vector3) => void): void {
    const start = new Vector3(), end = new Vector3();
    for (const { numbers, words, strokes } of this.batches)
      for (let i = 0; strokes && i < numbers.length; i += STRIDE)
        visit(words[i + NODE], start.fromArray(numbers, i + ORIGIN), end.fromArray(numbers, i + HEAD).add(start));
  }
}
