package dev.headrace.server.filter;

import dev.cel.common.ast.CelExpr;
import dev.cel.common.values.CelByteString;
import dev.cel.runtime.CelEvaluationListener;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * Counts the cost of one evaluation, which CEL's own limits leave open: a short expression can double a string forty
 * times. It hears of each operand before the operation runs. It counts steps and not time, so that every node gives a
 * record the same verdict.
 */
final class CostMeter implements CelEvaluationListener {
    static final long MAX_STEPS = 100_000;

    private static final int CHARS_IN_A_STEP = 64;

    private final ExpressionShape shape;
    private long steps;

    /** Of the strings that searches under way look in, by the id of what they look for. */
    private final Map<Long, Integer> searchedLengths = new HashMap<>();

    CostMeter(ExpressionShape shape) {
        this.shape = shape;
    }

    @Override
    public void callback(CelExpr expr, Object result) {
        ExpressionShape.Use use = shape.useOf(expr.id());
        if (use.walked()) {
            walk(result);
        } else {
            charge(1 + length(result) / CHARS_IN_A_STEP);
        }
        if (result instanceof String text) {
            charge((long) text.length() * use.patternSize() / CHARS_IN_A_STEP);
            if (use.needleId() != ExpressionShape.NO_ID) {
                searchedLengths.put(use.needleId(), text.length());
            }
            Integer searched = searchedLengths.isEmpty() ? null : searchedLengths.remove(expr.id());
            if (searched != null) {
                charge((long) searched * text.length() / CHARS_IN_A_STEP / CHARS_IN_A_STEP);
            }
        }
    }

    private void walk(Object value) {
        charge(1 + length(value) / CHARS_IN_A_STEP);
        if (value instanceof Collection<?> list) {
            list.forEach(this::walk);
        } else if (value instanceof Map<?, ?> map) {
            map.forEach((key, entry) -> {
                walk(key);
                walk(entry);
            });
        }
    }

    private static int length(Object value) {
        return value instanceof String text ? text.length() : value instanceof CelByteString bytes ? bytes.size() : 0;
    }

    private void charge(long more) {
        steps += more;
        if (steps > MAX_STEPS) {
            throw new TooCostly();
        }
    }
}
