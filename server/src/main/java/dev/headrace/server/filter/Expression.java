package dev.headrace.server.filter;

import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.records.RecordCursor;
import org.apache.kafka.common.protocol.Errors;

/** A filter in CEL. The library is loaded when the first one is compiled. */
public final class Expression implements RecordFilter {
    public static final int MAX_CHARS = 4096;

    private final CelRuntime.Program program;
    private final ExpressionShape shape;

    private Expression(CelRuntime.Program program, ExpressionShape shape) {
        this.program = program;
        this.shape = shape;
    }

    /**
     * Blocks, the first time for about a second.
     *
     * @throws Refusal that says where the fault is
     */
    public static Expression compile(String text) {
        if (text.isBlank()) {
            throw new Refusal(Errors.INVALID_CONFIG, "The expression is empty. Give one such as value.amount > 100.");
        }
        if (text.codePointCount(0, text.length()) > MAX_CHARS) {
            throw new Refusal(
                    Errors.INVALID_CONFIG, "The expression is longer than " + MAX_CHARS + " characters. Shorten it.");
        }
        CelAbstractSyntaxTree tree = Language.check(text);
        var shape = new ExpressionShape(tree);
        return new Expression(Language.program(tree, shape.patterns()), shape);
    }

    @Override
    public Verdict test(RecordCursor record, int partition, Budget budget) {
        long startNanos = budget.nowNanos();
        try {
            Object result = program.trace(new Variables(record, partition, shape.fields()), new CostMeter(shape));
            return result instanceof Boolean matches ? (matches ? Verdict.MATCH : Verdict.MISMATCH) : Verdict.FAILURE;
        } catch (CelEvaluationException failure) {
            return Verdict.FAILURE;
        } catch (TooCostly stopped) {
            return Verdict.TOO_COSTLY;
        } finally {
            budget.spendNanos(budget.nowNanos() - startNanos);
        }
    }
}
