// Prints the checksums of the wasm module that is the first argument.
import { readFile } from "node:fs/promises";

const module = await WebAssembly.compile(await readFile(process.argv[2]));
// Bevy links to some of a browser's functions, but a step by hand calls none.
const imports = {};
for (const { module: group, name } of WebAssembly.Module.imports(module)) {
  (imports[group] ??= {})[name] = () => {
    throw new Error(`The module called ${name}, which only a browser has.`);
  };
}
const { exports } = await WebAssembly.instantiate(module, imports);
const checksum = (scene) => BigInt.asUintN(64, exports.reference_checksum(scene)).toString(16).padStart(16, "0");
console.log(checksum(0), checksum(1));
