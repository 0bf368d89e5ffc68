/** The class with `on`. Each instrumented file ends with its own, so no build has to learn of another file. */
import { join, posix } from "node:path"
import type { Harness } from "../../grading"

/** The key where a runner's JVM cannot tell the test: another thread came, or a class was loaded for all that follow. */
export const ANY_TEST = "any"
export const RUNNER = "ParallaxRunner"

export const ownerFor = (path: string) => `Parallax_${posix.basename(path, ".java").replace(/\W/g, "_")}`
export const launchesIn = ({ folder }: Harness) => join(folder, "jvm-launches")

/** In ASCII, whatever encoding the compiler assumes. */
const literal = (text: string) =>
  JSON.stringify(text).replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`)

const each = (types: string, method: (type: string) => string) => types.split(" ").map(method).join(" ")

/** For the types that it refuses it gives nothing, so a condition that calls it does not compile. */
const proof = (name: string, accepted: string, refused: string) =>
  each(accepted, (type) => `static boolean ${name}(${type} value) { return false; }`) +
  each(refused, (type) => `static void ${name}(${type} value) {}`)

/** Names are spelled out, since the file may import others. It needs only `java.base`, and compiles as Java 5. */
export const runtimeOf = (owner: string, harness: Harness) => `
@java.lang.SuppressWarnings("all")
final class ${owner} {
  private static final int CHOSEN = readChosen();
  private static final java.lang.String COMMAND = java.lang.System.getProperty("sun.java.command", "");
  private static final boolean IS_BUILD = COMMAND.contains("surefirebooter") || COMMAND.contains("GradleWorkerMain");
  private static final java.lang.String UNKNOWN = IS_BUILD || COMMAND.startsWith("${RUNNER} ") ? "${ANY_TEST}" : "";
  private static final java.lang.ThreadLocal<${owner}> OF_THREAD = new java.lang.ThreadLocal<${owner}>();
  private static final java.util.Map<java.lang.String, java.util.BitSet> TOLD = new java.util.HashMap<java.lang.String, java.util.BitSet>();
  private static long firings;
  private final long began = java.lang.System.nanoTime();
  private long lastCall, looking;
  private java.lang.String key = "";
  private java.util.BitSet told = new java.util.BitSet();
  private boolean hasLooked;

  static <T> T passing(int id, T value) { on(id); return value; }
  static <T> T altered(boolean isOn, T value) { return value; }
  static boolean altered(boolean isOn, boolean value) { return isOn != value; }
  ${each("int long float double", (type) => `static ${type} altered(boolean isOn, ${type} value) { return isOn ? value + 1 : value; }`)}
  ${proof("isObject", "java.lang.Object", "double boolean")}
  ${proof("isNumber", "int double", "short char java.lang.Object")}
  ${proof("isFlag", "boolean", "java.lang.Object")}

  static boolean on(int id) {
    ${owner} thread = OF_THREAD.get();
    if (thread == null) OF_THREAD.set(thread = new ${owner}());
    thread.note(id);
    if (id != CHOSEN) return false;
    if (++firings > ${harness.mostFirings}L) {
      append(${literal(harness.hits)}, "endless\\n");
      java.lang.Runtime.getRuntime().halt(1);
    }
    return true;
  }

  private void note(int id) {
    long now = java.lang.System.nanoTime();
    // No runner gets from one test to the next in ten microseconds, so a hot loop seldom pays for a look at the stack.
    if (!hasLooked || now - lastCall > 10000 || !told.get(id)) {
      boolean isTooCostly = looking > 500000000L + (now - began) / 4;
      java.lang.String found = isTooCostly ? UNKNOWN : testOnStack();
      if (!found.equals(key)) told = new java.util.BitSet();
      key = found;
      hasLooked = true;
      long before = now;
      now = java.lang.System.nanoTime();
      if (told.get(id)) looking += now - before;
      else {
        tell(id, key);
        told.set(id);
        now = java.lang.System.nanoTime();
      }
    }
    lastCall = now;
  }

  /** The outermost method that JUnit called by reflection. */
  private static java.lang.String testOnStack() {
    java.lang.StackTraceElement[] frames = new java.lang.Throwable().getStackTrace();
    java.lang.String test = UNKNOWN;
    if (frames.length >= 1024) return test;
    for (int at = 0, called = 0; at < frames.length; at++) {
      if (frames[at].getMethodName().equals("<clinit>")) return UNKNOWN;
      java.lang.String name = frames[at].getClassName();
      if (name.startsWith("java.lang.") || name.startsWith("jdk.internal.") || name.startsWith("sun.reflect.")) continue;
      boolean isRunner = name.startsWith("org.junit.") || name.startsWith("junit.");
      if (isRunner && at > 0 && frames[at - 1].getClassName().startsWith("java.lang.reflect."))
        test = frames[called].getClassName() + "#" + frames[called].getMethodName();
      called = at;
    }
    return test;
  }

  private static synchronized void tell(int id, java.lang.String key) {
    java.util.BitSet ids = TOLD.get(key);
    if (ids == null) {
      if (IS_BUILD && CHOSEN == 0) describeLaunch(key);
      TOLD.put(key, ids = new java.util.BitSet());
    }
    if (!ids.get(id)) append(${literal(harness.hits)}, id + "\\t" + key + "\\n");
    ids.set(id);
  }

  /** Notes how the build started this JVM, so that its tests can run again without the build. */
  private static void describeLaunch(java.lang.String key) {
    java.lang.String path = ${literal(launchesIn(harness))} + "/" + java.lang.Integer.toHexString(COMMAND.hashCode());
    java.lang.StringBuilder facts = new java.lang.StringBuilder();
    if (!new java.io.File(path).exists()) try {
      java.lang.Object bean = java.lang.Class.forName("java.lang.management.ManagementFactory").getMethod("getRuntimeMXBean").invoke(null);
      for (java.lang.Object option : (java.util.List<?>) java.lang.Class.forName("java.lang.management.RuntimeMXBean").getMethod("getInputArguments").invoke(bean))
        facts.append("option=").append(option).append('\\0');
      if (${owner}.class.desiredAssertionStatus()) facts.append("option=-ea\\0");
      for (java.lang.String name : java.lang.System.getProperties().stringPropertyNames())
        facts.append("property=").append(name).append('=').append(java.lang.System.getProperty(name)).append('\\0');
      for (java.net.URL jar : java.util.Collections.list(java.lang.ClassLoader.getSystemResources("META-INF/MANIFEST.MF")))
        facts.append("manifest=").append(jar).append('\\0');
    } catch (java.lang.Exception unknown) {
      facts.setLength(0);
    }
    append(path, facts + "key=" + key + "\\0");
  }

  private static int readChosen() {
    try {
      java.io.RandomAccessFile file = new java.io.RandomAccessFile(${literal(harness.chosen)}, "r");
      try { return java.lang.Integer.parseInt(file.readLine()); } finally { file.close(); }
    } catch (java.io.IOException cause) {
      throw new java.lang.Error(cause);
    }
  }

  private static void append(java.lang.String path, java.lang.String text) {
    try {
      java.io.FileOutputStream file = new java.io.FileOutputStream(path, true);
      try { file.write(text.getBytes("UTF-8")); } finally { file.close(); }
    } catch (java.io.IOException cause) {
      throw new java.lang.Error(cause);
    }
  }
}
`
