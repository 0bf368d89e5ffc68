/**
 * Ruby that writes a line of JSON for each test. minitest has no report of its own, and RSpec's does not tell a run
 * that ended early. It loads no library, since that would fix a gem's version before Bundler does.
 */
export const RECORDER = String.raw`
module ParallaxRecorder
  FOLDER = ENV["PARALLAX_RUBY_REPORTS"]
  # The first reporter to start. Any other is a test's.
  singleton_class.attr_accessor :rspec

  def self.json(value)
    case value
    when Hash then "{" + value.map { |key, item| json(key) + ":" + json(item) }.join(",") + "}"
    when Array then "[" + value.map { |item| json(item) }.join(",") + "]"
    when nil then "null"
    else
      text = value.to_s.dup.force_encoding("UTF-8").scrub[0, 2000]
      '"' + text.gsub(/["\\\x00-\x1f]/) { |char| format("\\u%04x", char.ord) } + '"'
    end
  end

  # Tests may replace File's methods, so the file is open before the first of them.
  def self.begin(runner)
    # A Ruby that a test starts is not part of this run.
    ENV.delete("PARALLAX_RUBY_REPORTS")
    @file ||= File.new(File.join(FOLDER, "#{Process.pid}.jsonl"), "ab").tap { |file| file.sync = true }
    write(event: "begin", runner: runner)
  end

  def self.write(record)
    @file&.write(json(record) + "\n")
  end

  def self.problem(error)
    error ? { message: error.message, frames: Array(error.backtrace).first(100) } : {}
  end

  # A test may run tests of its own, which are meant to fail.
  def self.outermost
    was_inside = Thread.current.thread_variable_get(:parallax_inside)
    Thread.current.thread_variable_set(:parallax_inside, true)
    yield !was_inside
  ensure
    Thread.current.thread_variable_set(:parallax_inside, was_inside)
  end

  module MinitestRun
    def run(*)
      ParallaxRecorder.begin("minitest")
      super.tap { ParallaxRecorder.write(event: "end") }
    end
  end

  module MinitestTest
    def run(*)
      ParallaxRecorder.outermost do |is_own|
        result = super
        next result unless is_own
        status = result.skipped? ? "skipped" : result.passed? ? "passed" : "failed"
        file = self.class.instance_method(name).source_location&.first
        # The spec style numbers its tests.
        path = [self.class.name.to_s, name.to_s.sub(/\Atest_\d{4}_/, "")]
        ParallaxRecorder.write({ event: "test", path: path, status: status, file: file }.merge(ParallaxRecorder.problem(result.failure)))
        result
      end
    end
  end

  module RSpecReporter
    def start(expected, *)
      if ParallaxRecorder.rspec.nil?
        ParallaxRecorder.rspec = self
        ParallaxRecorder.begin("rspec")
        @parallax_left = expected
      end
      super
    end

    def example_finished(example)
      result = example.execution_result
      if equal?(ParallaxRecorder.rspec) && $!.class != SystemExit
        @parallax_left -= 1
        groups = example.example_group.parent_groups.reverse.map(&:description)
        title = example.metadata[:description].to_s
        title = example.description.sub(/\Aexample at .*/, "example") if title.empty?
        status = { passed: "passed", pending: "skipped" }.fetch(result.status, "failed")
        record = { event: "test", path: groups + [title], status: status, file: example.metadata[:rerun_file_path] }
        ParallaxRecorder.write(record.merge(ParallaxRecorder.problem(result.exception)))
      end
      super
    end

    def finish(*)
      is_whole = equal?(ParallaxRecorder.rspec) && @parallax_left <= 0 && !RSpec.world.non_example_failure
      ParallaxRecorder.write(event: "end") if is_whole
      super
    end
  end

  if FOLDER
    name_of = Module.instance_method(:name)
    TracePoint.new(:class) do |point|
      case name_of.bind(point.self).call
      when "Minitest::Test"
        point.self.prepend(MinitestTest)
        ::Minitest.singleton_class.prepend(MinitestRun)
      when "RSpec::Core::Reporter" then point.self.prepend(RSpecReporter)
      end
    end.enable
  end
end
`
