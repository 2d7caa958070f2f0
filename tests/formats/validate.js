// Prints, as JSON, the errors and warnings that the Khronos validator finds in the named .glb files.
const fs = require("fs");
const validator = require("gltf-validator");

const WARNING = 1;

async function complaints(path) {
    const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(path)), { maxIssues: 50 });
    return report.issues.messages.filter(message => message.severity <= WARNING).map(message => ({ path, ...message }));
}

Promise.all(process.argv.slice(2).map(complaints)).then(all => console.log(JSON.stringify(all.flat())));
