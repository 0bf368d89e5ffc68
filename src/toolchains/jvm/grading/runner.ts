/**
 * A program that runs some test classes again and writes a JUnit report. It is compiled against the project's JUnit.
 * Its arguments are a file of facts about the first run, the report, whether to stop at a failure, and keys of tests.
 * Where it cannot run all that is asked, it runs nothing, and the build tool takes over.
 */
import { ANY_TEST, RUNNER } from "./runtime"

const ON_PLATFORM = `
  static void run(Set<Class<?>> classes) {
    LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
    for (Class<?> one : classes) request.selectors(DiscoverySelectors.selectClass(one));
    request.filters((PostDiscoveryFilter) test -> {
      if (!(test.getSource().orElse(null) instanceof MethodSource)) return FilterResult.included("");
      MethodSource method = (MethodSource) test.getSource().get();
      // Gradle reports the rows of a table without the name of their method.
      boolean isTable = !test.isTest() && test.getTags().isEmpty();
      boolean isWanted = isTable || hasRun(method.getClassName(), method.getMethodName(), test.getDisplayName());
      if (isWanted) found.add(method.getClassName());
      return FilterResult.includedIf(isWanted);
    });
    Launcher launcher = LauncherFactory.create();
    LauncherDiscoveryRequest built = request.build();
    launcher.discover(built);
    if (!hasTests(classes)) return;
    launcher.execute(built, new TestExecutionListener() {
      @Override public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        Throwable failure = result.getStatus() == TestExecutionResult.Status.FAILED ? result.getThrowable().get() : null;
        Object source = test.getSource().orElse(null);
        if (source instanceof MethodSource && (test.isTest() || failure != null))
          note(((MethodSource) source).getClassName(), ((MethodSource) source).getMethodName(), failure);
        else if (test.isTest() || failure != null)
          note(source instanceof ClassSource ? ((ClassSource) source).getClassName() : "", test.isTest() ? test.getDisplayName() : null, failure);
      }
    });
  }`

const ON_JUNIT_4 = `
  static void run(Set<Class<?>> classes) {
    Runner runner = Request.classes(classes.toArray(new Class<?>[0])).filterWith(new Filter() {
      @Override public String describe() { return "tests that the check ran"; }
      @Override public boolean shouldRun(Description test) {
        boolean isWanted = test.getMethodName() == null || hasRun(test.getClassName(), test.getMethodName(), test.getMethodName());
        if (isWanted && test.getMethodName() != null) found.add(test.getClassName());
        return isWanted;
      }
    }).getRunner();
    if (!hasTests(classes)) return;
    JUnitCore core = new JUnitCore();
    core.addListener(new RunListener() {
      final Set<Description> failed = Collections.synchronizedSet(new HashSet<>());
      @Override public void testFailure(Failure failure) {
        Description test = failure.getDescription();
        if (failed.add(test)) note(test.getClassName(), test.getMethodName(), failure.getException());
      }
      @Override public void testFinished(Description test) {
        if (!failed.contains(test)) note(test.getClassName(), test.getMethodName(), null);
      }
    });
    core.run(Request.runner(runner));
  }`

const PLATFORM_PACKAGES = ["engine", "engine.discovery", "engine.support.descriptor", "launcher", "launcher.core"]
const JUNIT_4_PACKAGES = ["runner", "runner.manipulation", "runner.notification"]

const importsOf = (usesPlatform: boolean) =>
  (usesPlatform ? PLATFORM_PACKAGES.map((name) => `platform.${name}`) : JUNIT_4_PACKAGES)
    .map((name) => `import org.junit.${name}.*;`)
    .join("\n")

export const runnerSource = (usesPlatform: boolean) => `
import java.nio.file.*;
import java.util.*;
${importsOf(usesPlatform)}

public class ${RUNNER} {
  static final Map<String, List<String>> ran = new LinkedHashMap<>();
  static final Set<String> found = new HashSet<>();
  static final StringBuilder cases = new StringBuilder();
  static List<String> args;
  static boolean hasFailed;

  public static void main(String[] words) throws Exception {
    args = Arrays.asList(words);
    for (String fact : new String(Files.readAllBytes(Paths.get(words[0])), "UTF-8").split("\\0")) {
      String[] parts = fact.split("=", 3);
      if (parts[0].equals("ran")) ran.computeIfAbsent(parts[1], name -> new ArrayList<>()).add(parts[2]);
      else if (System.getProperty(parts[1]) == null) System.setProperty(parts[1], parts[2]);
    }
    Set<Class<?>> classes = new LinkedHashSet<>();
    for (String key : args.subList(3, args.size())) {
      Class<?> owner = key.equals("${ANY_TEST}") ? Object.class : load(key.split("#")[0]);
      int served = 0;
      for (String name : ran.keySet()) {
        // A stack names the class that declares a method, which tests may inherit or lie within.
        for (Class<?> outer = load(name); outer != null; outer = outer.getEnclosingClass()) {
          if (!owner.isAssignableFrom(outer)) continue;
          classes.add(load(name));
          served++;
        }
      }
      if (served == 0) return;
    }
    run(classes);
    end();
  }

  static Class<?> load(String name) throws ClassNotFoundException {
    return Class.forName(name, false, ${RUNNER}.class.getClassLoader());
  }

  static boolean hasTests(Set<Class<?>> classes) {
    return classes.stream().allMatch(one -> found.contains(one.getName()));
  }

  /** The build may leave out some tests of a class. */
  static boolean hasRun(String owner, String method, String title) {
    for (String name : ran.getOrDefault(owner, Collections.emptyList()))
      if (name.equals(title) || name.split("[(\\\\[{]", 2)[0].equals(method)) return true;
    return args.contains(owner + "#" + method);
  }

  static synchronized void note(String owner, String name, Throwable failure) {
    cases.append("<testcase classname='" + escaped(owner) + "' name='" + escaped(name == null ? "initializationError" : name) + "'>");
    if (failure != null) cases.append("<failure message='" + escaped(failure.getClass().getName()) + "'/>");
    cases.append("</testcase>");
    hasFailed |= failure != null;
    if (hasFailed && args.get(2).equals("true")) end();
  }

  static String escaped(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace("'", "&apos;").replaceAll("\\\\p{Cntrl}", " ");
  }

  static synchronized void end() {
    try (java.io.OutputStream report = new java.io.FileOutputStream(args.get(1))) {
      report.write(("<testsuite>" + cases + "</testsuite>").getBytes("UTF-8"));
    } catch (java.io.IOException cause) {
      throw new Error(cause);
    }
    System.exit(hasFailed ? 1 : 0);
  }
${usesPlatform ? ON_PLATFORM : ON_JUNIT_4}
}
`
