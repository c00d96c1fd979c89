// NumPy's records, read and written by the names of their fields.

/** @import {RecordType} from "./kernel.js" */

/** @type {Record<string, any>} */
const ARRAYS = {
  bool: Uint8Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** An array of records, which the kernel takes as it is. */
export class Records {
  /**
   * @param {RecordType} type
   * @param {number[]} shape
   */
  constructor(type, shape) {
    const count = shape.reduce((a, b) => a * b, 1);
    this.shape = shape;
    this.itemSize = type.size;
    this.data = new Uint8Array(count * type.size);
    const views = Object.fromEntries(
      Object.entries(ARRAYS).map(([name, Kind]) => {
        const length = Math.floor(this.data.length / Kind.BYTES_PER_ELEMENT);
        return [name, new Kind(this.data.buffer, 0, length)];
      }),
    );
    this.items = Array.from({ length: count }, (_, n) => new Item(type, views, n * type.size));
  }
}

/** One record. `index` counts along a field that is an array. */
export class Item {
  /**
   * @param {RecordType} type
   * @param {Record<string, any>} views
   * @param {number} start
   */
  constructor(type, views, start) {
    this.fields = type.fields;
    this.views = views;
    this.start = start;
  }

  /** @param {string} name */
  get(name, index = 0) {
    const { offset, size, type = "" } = this.fields[name];
    return Number(this.views[type][(this.start + offset) / size + index]);
  }

  /**
   * @param {string} name
   * @param {number} count
   */
  list(name, count) {
    return Array.from({ length: count }, (_, index) => this.get(name, index));
  }

  /**
   * A field that holds records.
   * @param {string} name
   * @param {number} index
   */
  item(name, index) {
    const { offset, size, fields = {} } = this.fields[name];
    return new Item({ size, fields }, this.views, this.start + offset + index * size);
  }

  /** @param {Record<string, number | bigint | boolean | ArrayLike<number>>} values */
  set(values) {
    for (const [name, value] of Object.entries(values)) {
      const { offset, size, type = "" } = this.fields[name];
      const cast = type.endsWith("int64") ? BigInt : Number;
      const listed = typeof value === "object" ? Array.from(value) : [value];
      const cells = listed.map((each) => cast(each));
      this.views[type].set(cells, (this.start + offset) / size);
    }
  }
}
