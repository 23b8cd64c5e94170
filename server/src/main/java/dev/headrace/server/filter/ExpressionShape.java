package dev.headrace.server.filter;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.ast.CelExpr.ExprKind.Kind;
import dev.cel.common.navigation.CelNavigableAst;
import dev.cel.common.navigation.CelNavigableExpr;
import dev.headrace.protocol.RegexSize;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What can be told of an expression before it runs: what its steps cost, and what it needs. Immutable. */
final class ExpressionShape {
    static final long NO_ID = -1;
    static final int MAX_PATTERN_LENGTH = 1_000;

    /** These go through all that their operands hold. */
    private static final Set<String> WALKING = Set.of("_==_", "_!=_", "@in", "_+_");

    private static final String LOOP_RESULT = "@result";
    private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[a-zA-Z-]*i");

    /**
     * What becomes of a step's result.
     *
     * @param walked whether all that it holds is gone through, or is put into something that may be
     * @param patternSize of the regular expression that it is matched against, or 0
     * @param needleId the step whose result is looked for in it, or {@link #NO_ID}
     */
    record Use(boolean walked, int patternSize, long needleId) {
        static final Use PLAIN = new Use(false, 0, NO_ID);
        static final Use WALKED = new Use(true, 0, NO_ID);
    }

    private final CelAbstractSyntaxTree tree;
    private final Use[] uses;
    private final Map<String, Pattern> patterns = new HashMap<>();
    private final Set<String> fields = new HashSet<>();
    private boolean needsWholeValue;

    ExpressionShape(CelAbstractSyntaxTree tree) {
        this.tree = tree;
        List<CelNavigableExpr> nodes =
                CelNavigableAst.fromAst(tree).getRoot().allNodes().toList();
        uses = new Use
                [(int) nodes.stream().mapToLong(CelNavigableExpr::id).max().orElse(0) + 1];
        Arrays.fill(uses, Use.PLAIN);
        for (CelNavigableExpr node : nodes) {
            switch (node.getKind()) {
                case LIST, MAP -> use(node.expr(), Use.WALKED);
                case CALL -> noteCall(node.expr().call());
                case IDENT -> noteVariable(node);
                default -> {}
            }
        }
    }

    Use useOf(long id) {
        return id < uses.length ? uses[(int) id] : Use.PLAIN;
    }

    /** By their text. */
    Map<String, Pattern> patterns() {
        return patterns;
    }

    /** The only fields of the value that are used, or null if any may be. */
    @Nullable
    Set<String> fields() {
        return needsWholeValue ? null : fields;
    }

    private void use(CelExpr expr, Use use) {
        uses[(int) expr.id()] = use;
    }

    private void noteVariable(CelNavigableExpr node) {
        if (node.expr().ident().name().replace(".", "").equals(Variables.VALUE)) {
            CelExpr parent = node.parent().map(CelNavigableExpr::expr).orElse(node.expr());
            if (parent.getKind() == Kind.SELECT) {
                fields.add(parent.select().field());
            } else {
                needsWholeValue = true;
            }
        }
    }

    private void noteCall(CelExpr.CelCall call) {
        var operands = new ArrayList<CelExpr>();
        call.target().ifPresent(operands::add);
        operands.addAll(call.args());
        if (WALKING.contains(call.function())) {
            // A loop adds to its result without copying it.
            operands.stream()
                    .filter(operand -> operand.getKind() != Kind.IDENT
                            || !operand.ident().name().equals(LOOP_RESULT))
                    .forEach(operand -> use(operand, Use.WALKED));
        } else if (call.function().equals("contains")) {
            use(operands.get(0), new Use(false, 0, operands.get(1).id()));
        } else if (call.function().equals("matches")) {
            use(operands.get(0), new Use(false, compile(operands.get(1)).programSize(), NO_ID));
        }
    }

    private Pattern compile(CelExpr literal) {
        if (literal.getKind() != Kind.CONSTANT || literal.constant().getKind() != CelConstant.Kind.STRING_VALUE) {
            throw Language.fault(tree, literal, "the pattern of matches must be a quoted string");
        }
        String regex = literal.constant().stringValue();
        if (RegexSize.mayExceed(regex, MAX_PATTERN_LENGTH)) {
            throw Language.fault(
                    tree,
                    literal,
                    "the pattern may be longer than " + MAX_PATTERN_LENGTH + " characters with its {n} written out");
        }
        // RE2/J never finishes folding the case of some letters, U+1C80 for one.
        if (IGNORES_CASE.matcher(regex).find() && (regex.chars().anyMatch(c -> c > 127) || regex.contains("\\x{"))) {
            throw Language.fault(tree, literal, "a pattern that ignores case must be ASCII, without \\x{...}");
        }
        try {
            return patterns.computeIfAbsent(regex, Pattern::compile);
        } catch (PatternSyntaxException mistake) {
            throw Language.fault(tree, literal, "the pattern is not in RE2's syntax: " + mistake.getDescription());
        }
    }
}
