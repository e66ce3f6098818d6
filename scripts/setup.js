// Installs and builds whatever is missing or out of date, and says so. It needs nothing but Node.
// --dev adds the packages of dev/, and --tests adds those and every program that the tests start.
// --grid adds those, and a Selenium Grid with what it runs on.
// --desktop adds the packages of dev/, and the desktop programs that the examples use.
// --unit adds only the packages that the unit tests need, and gets no browser.
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { findElectron, getElectron } from "./electron.js";

const root = join(import.meta.dirname, "..");
const BUILD_INPUTS = ["src", "extension", "examples/order-desk", "scripts", "package-lock.json"];
const DEBIAN_PACKAGES = { "headless-shell": "chromium-headless-shell", chromium: "chromium" };
const DEV_COMMANDS = ["oxfmt", "oxlint", "tsgolint", "vitest"];
const FONTS = ["fonts-liberation", "fonts-wqy-microhei"];
const DESKTOP_PACKAGES =
  "xvfb dbus at-spi2-core python3-gi gir1.2-gtk-3.0 fonts-dejavu-core openbox mousepad featherpad".split(" ");
const CHROME_FOR_TESTING = { "headless-shell": "chrome-headless-shell", chromium: "chrome" };

const say = (message) => console.error(`setup: ${message}`);

function succeeds(command, args, options = {}) {
  // npm is a script on Windows, which only a shell can start.
  const shell = process.platform === "win32" && command === "npm";
  return spawnSync(command, args, { cwd: root, stdio: ["inherit", 2, 2], shell, ...options }).status === 0;
}

function must(command, args, options) {
  if (succeeds(command, args, options)) return;
  say(`"${command} ${args.join(" ")}" failed.`);
  process.exit(3);
}

function changedAt(path) {
  const stats = statSync(join(root, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  return Math.max(stats.mtimeMs, ...readdirSync(join(root, path)).map((name) => changedAt(join(path, name))));
}

function installWithApt(packages) {
  const quiet = { stdio: "ignore" };
  const sudo = process.getuid?.() === 0 ? [] : ["sudo", "-n"];
  const apt = (...args) => {
    const [command, ...rest] = [...sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", ...args];
    return succeeds(command, rest, { stdio: ["ignore", "ignore", 2] });
  };
  if (!succeeds("apt-get", ["--version"], quiet) || (sudo.length > 0 && !succeeds("sudo", ["-n", "true"], quiet)))
    return false;
  say(`installing ${packages.join(", ")} with apt-get`);
  apt("update");
  // Ubuntu's "chromium" is a stub for a snap. Only Debian has the headless shell, so that tells them apart.
  const fits =
    !packages.includes("chromium") || succeeds("apt-cache", ["show", DEBIAN_PACKAGES["headless-shell"]], quiet);
  return fits && apt("install", "-y", "--no-install-recommends", ...packages);
}

function downloadChromeForTesting(flavour) {
  const [browser, cache] = [CHROME_FOR_TESTING[flavour], join(homedir(), ".cache", "sametake")];
  say(`downloading ${browser} (Chrome for Testing) into ${cache}`);
  const args = ["exec", "--yes", "--", "@puppeteer/browsers@2", "install", `${browser}@stable`, "--path", "."];
  mkdirSync(cache, { recursive: true });
  return succeeds("npm", args, { cwd: cache });
}

/** The packages that a folder's package.json names, with or without those for development. */
function packagesOf(folder, withDev) {
  const { dependencies, devDependencies } = JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
  return Object.keys({ ...dependencies, ...(withDev && devDependencies) });
}

function installPackages(folder, what, withDev = true) {
  const isCurrent = changedAt(`${folder}/node_modules/.package-lock.json`) >= changedAt(`${folder}/package-lock.json`);
  const isInstalled = (name) => existsSync(join(root, folder, "node_modules", name));
  if (isCurrent && packagesOf(folder, withDev).every(isInstalled)) return;
  say(`installing ${what} with npm ci`);
  const scope = withDev ? "--include=dev" : "--omit=dev";
  must("npm", ["ci", scope, "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: join(root, folder) });
}

/** Tests, benchmarks, examples and tsc look for packages in the root's node_modules, and npm for commands. */
function linkDevPackages(withDev = true) {
  const from = join(root, "dev/node_modules");
  const to = join(root, "node_modules");
  const commands = readdirSync(join(from, ".bin")).filter((name) => DEV_COMMANDS.includes(name.split(".")[0]));
  for (const name of [...packagesOf("dev", withDev), ...commands.map((command) => `.bin/${command}`)]) {
    if (existsSync(join(to, name))) continue;
    mkdirSync(dirname(join(to, name)), { recursive: true });
    rmSync(join(to, name), { force: true });
    // Windows lets everyone link a folder, but not a file. Its commands are scripts that find the link.
    if (process.platform === "win32" && name.startsWith(".bin/")) copyFileSync(join(from, name), join(to, name));
    else symlinkSync(join(from, name), join(to, name), "junction");
  }
}

const { values: flags } = parseArgs({
  options: {
    unit: { type: "boolean" },
    dev: { type: "boolean" },
    tests: { type: "boolean" },
    grid: { type: "boolean" },
    desktop: { type: "boolean" },
  },
});

installPackages(".", "what the build needs");
if (flags.dev || flags.tests || flags.grid || flags.desktop) {
  installPackages("dev", "what the tests and benchmarks need");
  linkDevPackages();
} else if (flags.unit) {
  installPackages("dev", "what the unit tests need", false);
  linkDevPackages(false);
}
if (changedAt("dist/.built") < Math.max(...BUILD_INPUTS.map(changedAt))) {
  say("building dist/");
  must(process.execPath, ["scripts/build.js"]);
}
if (flags.unit) process.exit(0);

const { listBrowsers } = await import("../dist/session/launch/find-browser.js");
const installed = listBrowsers().map(({ flavour }) => flavour);
const anyWillDo = installed.length > 0 || process.env.SAMETAKE_BROWSER ? [] : ["headless-shell"];
const missing = flags.tests ? Object.keys(DEBIAN_PACKAGES).filter((one) => !installed.includes(one)) : anyWillDo;
if (missing.length > 0) {
  say(`found no browser of the kind ${missing.join(" or ")}`);
  const packages = [...missing.map((flavour) => DEBIAN_PACKAGES[flavour]), ...FONTS];
  if (!installWithApt(packages) && !missing.every(downloadChromeForTesting)) {
    say("the download failed. Install Chrome, Chromium or Edge, or set SAMETAKE_BROWSER.");
    process.exit(3);
  }
}

if (flags.grid) {
  installPackages("test/real-grid", "Selenium Grid");
  const programs = {
    java: "default-jre-headless",
    chromedriver: "chromium-driver",
    ip: "iproute2",
    unshare: "util-linux",
  };
  const lacking = Object.keys(programs).filter((name) => spawnSync(name, ["--version"]).error);
  if (lacking.length > 0 && !installWithApt(lacking.map((name) => programs[name]))) {
    say(`the tests on a real Grid need Linux and ${lacking.join(", ")}. Install them.`);
    process.exit(3);
  }
}

if ((flags.tests && process.platform === "linux") || flags.desktop) {
  const packages = [...DESKTOP_PACKAGES, ...(flags.desktop ? ["libreoffice-calc", "libreoffice-gtk3"] : [])];
  const stateOf = (name) => spawnSync("dpkg-query", ["-W", "-f=${db:Status-Status}", name], { encoding: "utf8" });
  const lacking = packages.filter((name) => stateOf(name).stdout !== "installed" && !stateOf(name).error);
  if (lacking.length > 0 && !installWithApt(lacking)) {
    say(`the tests of desktop programs need ${lacking.join(", ")}. Install them.`);
    process.exit(3);
  }
}

if (flags.tests) {
  const hasDisplay = process.platform !== "linux" || succeeds("Xvfb", ["-help"], { stdio: "ignore" });
  if (!hasDisplay && !installWithApt(["xvfb", "libgtk-3-0"])) {
    say("the tests of Electron need Xvfb. Install it.");
    process.exit(3);
  }
  const hasPytest = ["pytest", "pytest-3"].some((name) => succeeds(name, ["--version"], { stdio: "ignore" }));
  if (!hasPytest && !installWithApt(["python3-pytest"])) {
    say("the test of examples/pytest needs pytest. Install it.");
    process.exit(3);
  }
  try {
    if (!findElectron()) getElectron(say);
  } catch (error) {
    say(`could not get Electron (${error.message}). Run node node_modules/electron/install.js, or install micromamba.`);
    process.exit(3);
  }
}
