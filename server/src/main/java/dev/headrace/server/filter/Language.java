package dev.headrace.server.filter;

import static java.util.Objects.requireNonNull;

import com.google.re2j.Pattern;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelFunctionDecl;
import dev.cel.common.CelIssue;
import dev.cel.common.CelOptions;
import dev.cel.common.CelOverloadDecl;
import dev.cel.common.CelSourceLocation;
import dev.cel.common.CelValidationException;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.types.CelKind;
import dev.cel.common.types.CelType;
import dev.cel.common.types.CelTypes;
import dev.cel.common.types.MapType;
import dev.cel.common.types.NullableType;
import dev.cel.common.types.SimpleType;
import dev.cel.compiler.CelCompiler;
import dev.cel.compiler.CelCompilerFactory;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelRuntimeFactory;
import dev.cel.runtime.CelStandardFunctions;
import dev.cel.runtime.CelStandardFunctions.StandardFunction;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntPredicate;
import org.apache.kafka.common.protocol.Errors;

/**
 * The CEL that views speak: the standard language over {@link Variables}. Since JSON does not keep whole numbers and
 * fractions apart, arithmetic may mix them; and since Kafka's times are milliseconds, those compare with timestamps.
 */
@SuppressWarnings("Immutable") // The functions close over nothing that changes, which their types cannot say.
final class Language {
    private static final int MAX_DEPTH = 100;
    private static final int MAX_FAULT_BYTES = 400;

    private static final CelOptions OPTIONS = CelOptions.current()
            .enableHeterogeneousNumericComparisons(true)
            .maxParseRecursionDepth(MAX_DEPTH)
            .build();

    private static final List<CelFunctionDecl> DECLARATIONS = new ArrayList<>();
    private static final List<CelFunctionBinding> BINDINGS = new ArrayList<>();

    static {
        mixNumbers("_+_", "add", (a, b) -> a + b);
        mixNumbers("_-_", "subtract", (a, b) -> a - b);
        mixNumbers("_*_", "multiply", (a, b) -> a * b);
        mixNumbers("_/_", "divide", (a, b) -> a / b);
        compareMillis("_<_", "less", order -> order < 0);
        compareMillis("_<=_", "less_equals", order -> order <= 0);
        compareMillis("_>_", "greater", order -> order > 0);
        compareMillis("_>=_", "greater_equals", order -> order >= 0);
    }

    private static final CelCompiler COMPILER = CelCompilerFactory.standardCelCompilerBuilder()
            .setOptions(OPTIONS)
            .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
            .addVar(Variables.KEY, NullableType.create(SimpleType.STRING))
            .addVar(Variables.HEADERS, MapType.create(SimpleType.STRING, NullableType.create(SimpleType.STRING)))
            .addVar(Variables.TIMESTAMP, SimpleType.INT)
            .addVar(Variables.PARTITION, SimpleType.INT)
            .addVar(Variables.VALUE, SimpleType.DYN)
            .addFunctionDeclarations(DECLARATIONS)
            .build();

    private static final CelRuntime WITHOUT_PATTERNS = runtime(Map.of());

    private Language() {}

    private static void mixNumbers(String operator, String name, DoubleBinaryOperator operation) {
        String intFirst = name + "_int64_double";
        String intSecond = name + "_double_int64";
        declare(operator, intFirst, SimpleType.DOUBLE, SimpleType.INT, SimpleType.DOUBLE);
        declare(operator, intSecond, SimpleType.DOUBLE, SimpleType.DOUBLE, SimpleType.INT);
        BINDINGS.add(CelFunctionBinding.from(
                intFirst, Long.class, Double.class, (a, b) -> operation.applyAsDouble(a.doubleValue(), b)));
        BINDINGS.add(CelFunctionBinding.from(
                intSecond, Double.class, Long.class, (a, b) -> operation.applyAsDouble(a, b.doubleValue())));
    }

    private static void compareMillis(String operator, String name, IntPredicate holds) {
        String id = name + "_millis_timestamp";
        declare(operator, id, SimpleType.BOOL, SimpleType.INT, SimpleType.TIMESTAMP);
        BINDINGS.add(CelFunctionBinding.from(
                id,
                Long.class,
                Instant.class,
                (millis, time) -> holds.test(Instant.ofEpochMilli(millis).compareTo(time))));
    }

    private static void declare(String operator, String id, CelType result, CelType left, CelType right) {
        DECLARATIONS.add(CelFunctionDecl.newFunctionDeclaration(
                operator, CelOverloadDecl.newGlobalOverload(id, result, left, right)));
    }

    /** The standard {@code matches} would compile its pattern again for each record. */
    @SuppressWarnings("deprecation") // The newer planner goes through whole values without telling the cost meter.
    private static CelRuntime runtime(Map<String, Pattern> patterns) {
        List<CelFunctionBinding> bindings = new ArrayList<>(BINDINGS);
        for (String id : List.of("matches", "matches_string")) {
            bindings.add(CelFunctionBinding.from(
                    id,
                    String.class,
                    String.class,
                    (text, regex) ->
                            requireNonNull(patterns.get(regex)).matcher(text).find()));
        }
        return CelRuntimeFactory.legacyCelRuntimeBuilder()
                .setOptions(OPTIONS)
                .setStandardEnvironmentEnabled(false)
                .setStandardFunctions(CelStandardFunctions.newBuilder()
                        .excludeFunctions(StandardFunction.MATCHES)
                        .build())
                .addFunctionBindings(bindings)
                .build();
    }

    static CelAbstractSyntaxTree check(String text) {
        CelAbstractSyntaxTree tree;
        try {
            tree = COMPILER.compile(text).getAst();
        } catch (CelValidationException e) {
            CelIssue first = e.getErrors().get(0);
            throw fault(first.getSourceLocation(), first.getMessage().replace(" (in container '')", ""));
        }
        CelType result = tree.getResultType();
        if (result.kind() != CelKind.BOOL && result.kind() != CelKind.DYN) {
            throw fault(tree, tree.getExpr(), "it gives " + CelTypes.format(result) + ", not true or false");
        }
        return tree;
    }

    static CelRuntime.Program program(CelAbstractSyntaxTree tree, Map<String, Pattern> patterns) {
        try {
            return (patterns.isEmpty() ? WITHOUT_PATTERNS : runtime(patterns)).createProgram(tree);
        } catch (CelEvaluationException e) {
            throw fault(tree, tree.getExpr(), String.valueOf(e.getMessage()));
        }
    }

    static Refusal fault(CelAbstractSyntaxTree tree, CelExpr at, String problem) {
        int offset = tree.getSource().getPositionsMap().getOrDefault(at.id(), 0);
        return fault(tree.getSource().getOffsetLocation(offset).orElse(CelSourceLocation.NONE), problem);
    }

    private static Refusal fault(CelSourceLocation at, String problem) {
        return new Refusal(
                Errors.INVALID_CONFIG,
                "The expression has a fault at line " + Math.max(1, at.getLine()) + ", column "
                        + Math.max(1, at.getColumn() + 1) + ": " + Text.escape(Text.cut(problem, MAX_FAULT_BYTES))
                        + ". Write a condition in CEL on key, headers, timestamp, partition or value.");
    }
}
