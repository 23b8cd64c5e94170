package dev.headrace.systemtests.differential;

import java.util.List;
import java.util.regex.Pattern;
import org.apache.kafka.common.protocol.ApiKeys;

/** A way in which Headrace departs from Kafka on purpose: a row of the manual, and the fields that it excuses. */
record IntendedDifference(String what, String why, List<Excuse> excuses) {
    IntendedDifference(String what, String why, Excuse... excuses) {
        this(what, why, List.of(excuses));
    }

    /** Each text is matched whole. In it {@code *} stands for anything, and {@code (a|b)} for either. */
    record Excuse(ApiKeys api, Pattern step, Pattern path, Pattern kafka, Pattern headrace) {
        static Excuse excuse(ApiKeys api, String step, String path, String kafka, String headrace) {
            return new Excuse(api, glob(step), glob(path), glob(kafka), glob(headrace));
        }

        private static Pattern glob(String text) {
            return Pattern.compile(text.replaceAll("[.\\[\\]+]", "\\\\$0").replace("*", ".*"), Pattern.DOTALL);
        }

        boolean covers(Difference difference) {
            return api == difference.api()
                    && step.matcher(difference.step()).matches()
                    && path.matcher(difference.path()).matches()
                    && kafka.matcher(difference.kafka()).matches()
                    && headrace.matcher(difference.headrace()).matches();
        }
    }

    boolean covers(Difference difference) {
        return excuses.stream().anyMatch(excuse -> excuse.covers(difference));
    }
}
