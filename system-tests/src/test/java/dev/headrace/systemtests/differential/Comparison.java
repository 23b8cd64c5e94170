package dev.headrace.systemtests.differential;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.ApiKeys;

/** One scenario at one version, to be played against both brokers. */
record Comparison(String scenario, List<ApiKeys> varied, int version, boolean alone, Consumer<Script> steps) {
    /** The failures are those of a scenario that could not go on; what it compared until then still counts. */
    record Result(Comparison comparison, Transcript kafka, Transcript headrace, List<Throwable> failures) {
        List<Difference> differences() {
            return kafka.differences(comparison.scenario(), headrace);
        }
    }

    static Stream<Comparison> declaredIn(Class<?> family) {
        return Arrays.stream(family.getDeclaredMethods())
                .filter(method -> method.isAnnotationPresent(Scenario.class))
                .flatMap(Comparison::atEachVersion);
    }

    private static Stream<Comparison> atEachVersion(Method method) {
        Scenario scenario = method.getAnnotation(Scenario.class);
        String name = method.getDeclaringClass().getSimpleName().replace("Scenarios", "") + "." + method.getName();
        ApiKeys api = scenario.value()[0];
        int newest = Math.min(api.latestVersion(false), scenario.to());
        int oldest = scenario.newestOnly() ? newest : Math.max(api.oldestVersion(), scenario.from());
        return IntStream.rangeClosed(oldest, newest)
                .mapToObj(version -> new Comparison(
                        name, List.of(scenario.value()), version, scenario.alone(), s -> invoke(method, s)));
    }

    private static void invoke(Method method, Script script) {
        try {
            method.invoke(null, script);
        } catch (InvocationTargetException e) {
            throw new AssertionError(e.getCause().toString(), e.getCause());
        } catch (IllegalAccessException e) {
            throw new IllegalArgumentException(method + " must not be private", e);
        }
    }

    Result play(Side kafka, Side headrace) {
        var failures = new ArrayList<Throwable>();
        Transcript expected = play(kafka, failures);
        Transcript actual = play(headrace, failures);
        if (failures.isEmpty()
                && !expected.steps().keySet().equals(actual.steps().keySet())) {
            failures.add(new AssertionError("At version " + version + " Kafka took the steps "
                    + expected.steps().keySet() + " and Headrace "
                    + actual.steps().keySet()));
        }
        return new Result(this, expected, actual, failures);
    }

    private Transcript play(Side side, List<Throwable> failures) {
        try (var script = new Script(side, scenario, varied, version)) {
            try {
                steps.accept(script);
            } catch (RuntimeException | AssertionError e) {
                String last = script.transcript().steps().keySet().stream().reduce("the start", (a, b) -> b);
                failures.add(new AssertionError(
                        "Version " + version + " stopped after '" + last + "' on " + side.broker() + ": "
                                + e.getMessage(),
                        e));
            }
            return script.transcript();
        }
    }
}
