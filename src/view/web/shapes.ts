// A scene's batches as objects of three.js.
import {
  Box3, BufferAttribute, BufferGeometry, Color, DataTexture, DoubleSide, Group, InstancedBufferAttribute,
  InstancedMesh, LinearFilter, LinearMipmapLinearFilter, LineBasicMaterial, LineSegments, MeshLambertMaterial,
  Points, PointsMaterial, RepeatWrapping, SRGBColorSpace, Vector3, type Raycaster,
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

const LINEAR = Float32Array.from({ length: 256 }, (_, i) => new Color(i << 16).r);

export type Tint = (node: number, color: Color) => void;

interface Batch {
  numbers: Float32Array;
  words: Uint32Array;
  solid?: InstancedMesh;
  strokes?: BufferAttribute; // the colours of each instance's two ends
}

export class Shapes {
  readonly group = new Group();
  readonly head: Packet<SceneHead>;
  readonly bounds: Box3;
  private readonly batches: Batch[];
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
    this.batches = this.head.batches.map((head) => this.build(head));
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

  private materialFor({ texture, opacity, colors }: BatchHead): MeshLambertMaterial {
    const key = [texture, opacity, colors[1] > 0].join();
    const material = this.materials.get(key) ?? this.own(new MeshLambertMaterial({
      side: DoubleSide, map: this.textures[texture - 1] ?? null, alphaTest: texture ? 0.5 * opacity : 0,
      opacity, transparent: opacity < 1, vertexColors: colors[1] > 0,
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
    if (head.colors[1]) {
      const colors = floats(data, head.colors).map((channel) => LINEAR[Math.round(channel * 255)] ?? 1);
      geometry.setAttribute("color", new BufferAttribute(colors, 3));
    }
    const solid = this.own(new InstancedMesh(geometry, this.materialFor(head), count));
    const matrices = solid.instanceMatrix.array;
    for (let i = 0; i < count; i++)
      for (let column = 0; column < 4; column++)
        for (let row = 0; row < 3; row++)
          matrices[16 * i + 4 * column + row] = numbers[STRIDE * i + 3 * column + row];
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
    this.group.add(strokes);
    return colors;
  }

  // `tint` may change each shape's own colour.
  paint(tint?: Tint): void {
    const color = new Color();
    for (const { words, solid, strokes } of this.batches) {
      const faces = solid?.instanceColor;
      for (let i = 0; i < words.length / STRIDE; i++) {
        const rgb = words[STRIDE * i + COLOR];
        color.r = LINEAR[rgb & 255];
        color.g = LINEAR[(rgb >> 8) & 255];
        color.b = LINEAR[(rgb >> 16) & 255];
        tint?.(words[STRIDE * i + NODE], color);
        if (faces) color.toArray(faces.array, 3 * i);
        if (strokes) color.toArray(color.toArray(strokes.array, 6 * i), 6 * i + 3);
      }
      if (faces) faces.needsUpdate = true;
      if (strokes) strokes.needsUpdate = true;
    }
  }

  // The node of the first shape that the ray hits, or 0.
  hit(raycaster: Raycaster): number {
    const hit = raycaster.intersectObjects(this.batches.flatMap(({ solid }) => solid ?? []), false).at(0);
    const batch = hit && this.batches.find(({ solid }) => solid === hit.object);
    return batch ? batch.words[STRIDE * (hit.instanceId ?? 0) + NODE] : 0;
  }

  eachAxis(visit: (node: number, start: Vector3, end: Vector3) => void): void {
    const start = new Vector3(), end = new Vector3();
    for (const { numbers, words, strokes } of this.batches)
      for (let i = 0; strokes && i < numbers.length; i += STRIDE)
        visit(words[i + NODE], start.fromArray(numbers, i + ORIGIN), end.fromArray(numbers, i + HEAD).add(start));
  }
}
