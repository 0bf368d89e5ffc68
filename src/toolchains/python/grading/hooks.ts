/**
 * Python loads `sitecustomize` before anything else, however a check starts it. This one hooks into pytest and
 * unittest as they are imported, to tell which test runs and to run only the selected ones.
 */
import type { Harness } from "../../grading"
import { KEY_FILE, pathLiteral, runtimeOf } from "./runtime"

/** Names a file: `stop` or an empty line, and then a line for each key. No keys select every test. */
export const SELECTION = "PARALLAX_SELECTION"
/** More tests than this are worth starting xdist's workers for. */
const FEW_TESTS = 50

const sessionOf = (harness: Harness, writesBytecode: boolean) => `
class Session:
    """The outermost run of tests. A run that one of its tests starts is left alone."""
    present = None

    def __init__(self):
        runtime = {}
        exec(${JSON.stringify(runtimeOf(harness))}, runtime)
        self.on, self.stops_early, self.keys = runtime["on"], False, set()
        if "${SELECTION}" in os.environ:
            with open(os.environ["${SELECTION}"], "rb") as file:
                stop, *keys = file.read().split(b"\\n")
            self.stops_early, self.keys = bool(stop), set(keys)
        Session.present = self

    def enter(self, name):
        if not self.on.key_file:
            self.on.key_file = os.environ["${KEY_FILE}"] = os.path.join(FOLDER, "key-%d" % os.getpid())
        if name:
            sys.dont_write_bytecode = DONT_WRITE_BYTECODE
        self.on.enter(key_of(name))

    def wants(self, *names):
        return not self.keys or any(key_of(name) in self.keys for name in names)

    def close(self):
        os.environ.pop("${KEY_FILE}", None)
        self.on.key, self.on.seen, self.on.key_file, Session.present = b"", set(), None, None

def key_of(name):
    return name.encode("utf-8", "backslashreplace").replace(b"\\n", b" ")

FOLDER = os.fsdecode(${pathLiteral(harness.folder)})
DONT_WRITE_BYTECODE = sys.dont_write_bytecode

def keep_bytecode():
    """Until the first test, so that the next run need not compile the project and its tests again."""
    sys.dont_write_bytecode = ${writesBytecode ? "False" : "DONT_WRITE_BYTECODE"}
`

const PYTEST = `
LINTERS = tuple("pytest_" + name for name in "black flake isort mypy pycodestyle pydocstyle pylint ruff".split())

def name_of(node):
    # xdist adds a test's group to its id.
    return node.nodeid.rsplit("@", 1)[0] if node.get_closest_marker("xdist_group") else node.nodeid

def pytest_plugin(session):
    import pytest
    files = {key.split(b"::")[0].split(b"/")[-1] for key in session.keys} | {b"__init__.py"}

    class Plugin:
        @pytest.hookimpl(hookwrapper=True)
        def pytest_load_initial_conftests(self, early_config):
            early_config.known_args_namespace.cov_source = []
            early_config.add_cleanup(session.close)
            yield

        @pytest.hookimpl(hookwrapper=True)
        def pytest_cmdline_main(self, config):
            config.option.cov_source = []
            if session.stops_early:
                config.option.maxfail, config.option.tbstyle = 1, "short"
            if 0 < len(session.keys) <= ${FEW_TESTS} and getattr(config.option, "numprocesses", None):
                config.option.numprocesses, config.option.dist = 0, "no"
            yield

        def pytest_collectstart(self):
            session.enter("")

        if session.keys and hasattr(pytest, "version_tuple"):
            @pytest.hookimpl(tryfirst=True)
            def pytest_ignore_collect(self, collection_path):
                return (key_of(collection_path.name) not in files and collection_path.is_file()) or None

        @pytest.hookimpl(trylast=True)
        def pytest_collection_modifyitems(self, config, items):
            kept, others = [], []
            for item in items:
                (kept if session.wants(*map(name_of, item.listchain())) else others).append(item)
                if type(item).__module__.startswith(LINTERS):
                    item.runtest = lambda: None
            items[:] = kept
            config.hook.pytest_deselected(items=others)

        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_protocol(self, item):
            session.enter(name_of(item))
            yield
            session.enter("")

        @pytest.hookimpl(hookwrapper=True)
        def pytest_fixture_setup(self, request):
            """What a fixture makes for many tests belongs to its class or file, or else to all."""
            test = session.on.key.decode()
            if request.scope != "function":
                session.enter(name_of(request.node) if request.scope in ("class", "module") else "")
            yield
            if request.scope != "function":
                session.enter(test)

    return Plugin()

def hook_pytest(module):
    get_config = module.get_config

    def hooked(*args, **options):
        config = get_config(*args, **options)
        if not Session.present:
            keep_bytecode()
            config.pluginmanager.register(pytest_plugin(Session()))
        return config

    module.get_config = hooked
`

const UNITTEST = `
def class_of(test):
    return "%s.%s" % (type(test).__module__, type(test).__qualname__)

def is_wanted(test, session):
    return session.wants(test.id(), class_of(test), type(test).__module__)

def hook_unittest(unittest):
    def keep_wanted(suite, session):
        def is_kept(test):
            if isinstance(test, unittest.TestSuite):
                return not test._tests or keep_wanted(test, session)
            return not isinstance(test, unittest.TestCase) or is_wanted(test, session)
        suite._tests[:] = filter(is_kept, suite._tests)
        return suite._tests

    def around(owner, method, name_of):
        original = getattr(owner, method)

        def hooked(self, *args, **options):
            session = Session.present
            if not getattr(session, "is_unittest", False) or session.on.is_child or session.on.key:
                return original(self, *args, **options)
            session.enter(name_of(self, *args))
            try:
                return original(self, *args, **options)
            finally:
                session.enter("")

        setattr(owner, method, hooked)

    run = unittest.TextTestRunner.run

    def run_selected(runner, suite):
        if Session.present:
            return run(runner, suite)
        session = Session()
        session.is_unittest = True
        runner.failfast = runner.failfast or session.stops_early
        if session.keys and isinstance(suite, unittest.TestSuite):
            keep_wanted(suite, session)
        try:
            session.enter("")
            return run(runner, suite)
        finally:
            session.close()

    unittest.TextTestRunner.run = run_selected
    around(unittest.TestCase, "__call__", lambda test, *_: test.id())
    around(unittest.TestSuite, "_handleClassSetUp", lambda _suite, test, *_: class_of(test))
    if not Session.present:
        keep_bytecode()
`

const ON_IMPORT = `
def hook_coverage(results):
    """A floor would fail a run of some tests."""
    if not Session.present:
        results.should_fail_under = lambda *_: False

class Finder:
    hooks = {"_pytest.config": hook_pytest, "unittest": hook_unittest, "coverage.results": hook_coverage}

    def find_spec(self, name, path=None, target=None):
        hook = self.hooks.pop(name, None)
        if not hook:
            return None
        import importlib.util
        spec = importlib.util.find_spec(name)
        self.hooks[name] = hook
        load = spec and spec.loader.exec_module

        def load_and_hook(module):
            del spec.loader.exec_module, self.hooks[name]
            load(module)
            hook(module)

        if spec:
            spec.loader.exec_module = load_and_hook
        return spec

sys.meta_path.insert(0, Finder())
`

/** It may be a Python 2 that a test starts, so the rest is not even parsed there. */
export const SITECUSTOMIZE = `import os, sys
def customize(this):
    folder = os.path.dirname(__file__)
    sys.path[:] = [path for path in sys.path if path != folder]
    if sys.version_info >= (3, 8) and "${KEY_FILE}" not in os.environ:
        from importlib.machinery import SourceFileLoader
        exec(SourceFileLoader("hooks", os.path.join(folder, "hooks.py")).get_code("hooks"), {"__name__": "parallax"})
    try:
        import sitecustomize
    except ImportError:
        pass
    finally:
        sys.modules.setdefault("sitecustomize", this)
customize(sys.modules.pop("sitecustomize"))
`

/** Unconfined, bytecode could land beside the user's own packages. */
export const hooksOf = (harness: Harness, isConfined: boolean) =>
  ["import os, sys", sessionOf(harness, isConfined), PYTEST, UNITTEST, ON_IMPORT].join("\n")
