package dev.headrace.server.filter;

import static dev.headrace.server.filter.RecordFilter.Verdict.FAILURE;
import static dev.headrace.server.filter.RecordFilter.Verdict.MATCH;
import static dev.headrace.server.filter.RecordFilter.Verdict.MISMATCH;
import static dev.headrace.server.filter.RecordFilter.Verdict.TOO_COSTLY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.records.RecordCursor;
import dev.headrace.server.filter.RecordFilter.Verdict;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionTest {
    private static final String ORDER = """
            {"id": 9007199254740993, "amount": 120.5, "count": 3, "city": "Köln", "coupon": null, "paid": true,
             "content-type": "x", "items": [{"sku": "a", "price": 5}, {"sku": "b", "price": 70.25}]}""";

    private static Verdict judge(String expression, String value) throws IOException {
        return judge(expression, "eu-7", value);
    }

    private static Verdict judge(String expression, String key, String value) throws IOException {
        Header[] headers = {
            new RecordHeader("source", bytes("old")),
            new RecordHeader("source", bytes("web")),
            new RecordHeader("empty", null)
        };
        var record = new SimpleRecord(1_700_000_000_000L, bytes(key), bytes(value), headers);
        try (var cursor = new RecordCursor()) {
            cursor.open(
                    Unpooled.wrappedBuffer(
                            MemoryRecords.withRecords(Compression.NONE, record).buffer()),
                    0);
            cursor.next();
            return Expression.compile(expression).test(cursor, 4, Budget.ofFetch(() -> 0));
        }
    }

    private static byte[] bytes(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "value.amount > 100",
                "value.count > 2.5 && value.count == 3.0 && value.count % 2 == 1",
                "value.amount * value.count > 361 && value.count * 1.5 == 4.5 && value.amount - 20 == 100.5",
                "value.id == 9007199254740993 && value.id != 9007199254740992",
                "value.city == 'Köln' && value.city.contains('öl') && size(value.city) == 4",
                "value.paid",
                "value.coupon == null && has(value.coupon) && !has(value.gift)",
                "value['content-type'] == 'x' && 'paid' in value && size(value) == 8",
                "value.items.exists(item, item.price > 70) && value.items[0].sku in ['a', 'z']",
                "value.items.map(value, value.sku) == ['a', 'b']",
                "key == 'eu-7' && key.startsWith('eu-') && key != null",
                "key.matches('^[a-z]{2}-\\\\d$') && matches(key, '(?i)EU')",
                "headers.source == 'web' && headers['empty'] == null && !('other' in headers)",
                "partition == 4 && timestamp == 1700000000000",
                "timestamp > timestamp('2023-11-14T00:00:00Z') && timestamp <= timestamp('2023-11-15T00:00:00Z')",
                "value.gift > 1 || key == 'eu-7'",
            })
    void isTrueOfTheOrder(String expression) throws IOException {
        assertThat(judge(expression, ORDER)).isEqualTo(MATCH);
        assertThat(judge("!(" + expression + ")", ORDER)).isEqualTo(MISMATCH);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"value.gift > 1", "value.city > 1", "value.count / 0 == 1", "value.count", "headers.x == ''"})
    void failsOnTheOrder(String expression) throws IOException {
        assertThat(judge(expression, ORDER)).isEqualTo(FAILURE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "plain text",
                "{\"amount\": 200",
                "{\"amount\": 200} x",
                "{\"amount\": 200, \"b\": [}",
                "[200]"
            })
    void valueThatIsNoJsonObjectFailsOnlyWhatLooksIntoIt(String value) throws IOException {
        assertThat(judge("value.amount > 100", value)).isEqualTo(FAILURE);
        assertThat(judge("value.amount > 100 || key == 'eu-7'", value)).isEqualTo(MATCH);
    }

    @Test
    void missingKeyAndValueAreNull() throws IOException {
        assertThat(judge("key == null && value == null", null, null)).isEqualTo(MATCH);
        assertThat(judge("key == 'a'", null, null)).isEqualTo(MISMATCH);
        assertThat(judge("value.amount > 100", null, null)).isEqualTo(FAILURE);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "value.amount >                      | line 1, column 15",
                "value.amount > 100 && vaule.x       | line 1, column 23: undeclared reference to 'vaule'",
                "partition == 'one'                  | line 1, column 11: found no matching overload",
                "partition + 1                       | it gives int, not true or false",
                "key.matches(value.pattern)          | column 18: the pattern of matches must be a quoted string",
                "key.matches('(')                    | column 13: the pattern is not in RE2's syntax",
                "key.matches('((a{999}){999}){999}') | longer than 1000 characters",
                "key.matches('(?i)\u1c80')           | must be ASCII",
                "\" \"                               | is empty",
            })
    void faultIsRefusedWithItsPlace(String expression, String message) {
        assertThatThrownBy(() -> Expression.compile(expression))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(message);
    }

    @Test
    void placeCountsLinesAndMessageIsSafeToPrint() {
        assertThatThrownBy(() -> Expression.compile("true &&\n  \u001b[2J"))
                .hasMessageContaining("line 2, column 3")
                .message()
                .doesNotContain("\u001b", "\n");
    }

    @Test
    void sizeAndDepthAreLimited() throws IOException {
        assertThatThrownBy(() -> Expression.compile("true" + " ".repeat(Expression.MAX_CHARS)))
                .hasMessageContaining("longer than 4096");
        for (String deep : new String[] {
            "(".repeat(2000) + "true" + ")".repeat(2000),
            "value" + ".a".repeat(2000),
            "1" + "+1".repeat(2000) + ">0",
            "value" + "[0]".repeat(1300)
        }) {
            assertThatThrownBy(() -> Expression.compile(deep)).isInstanceOf(Refusal.class);
        }
        assertThat(judge("key == 'x' || ".repeat(250) + "true", ORDER)).isEqualTo(MATCH);
        assertThat(judge("value.a > 1", "[".repeat(100_000))).isEqualTo(FAILURE);
    }

    @Test
    void expressionThatWouldRunAwayIsStopped() throws IOException {
        String numbers = "{\"n\": [" + "1,".repeat(2_000) + "1], \"s\": \"" + "a".repeat(500_000) + "\"}";

        for (String expression : new String[] {
            "size([key]" + ".map(s, s + s)".repeat(40) + "[0]) > 0",
            "size([bytes(key)]" + ".map(s, s + s)".repeat(40) + "[0]) > 0",
            "size([[1]]" + ".map(l, l + l)".repeat(40) + "[0]) > 0",
            "[1]" + ".map(l, [l, l])".repeat(40) + ".all(l, l == l)",
            "value.n.all(a, value.n.all(b, value.n.all(c, true))) || true",
            "value.n.all(a, !(2 in value.n))",
            "value.n.all(a, value.n == value.n)",
            "value.n.all(a, size(value.s) > 0)",
            "value.s.contains(value.s + 'b')",
            "value.s.matches('a{900}b')",
        }) {
            assertThat(judge(expression, numbers)).as(expression).isEqualTo(TOO_COSTLY);
        }
        assertThat(judge("size(value.n.map(a, a * 2).filter(a, a == 2)) == 2001", numbers))
                .isEqualTo(MATCH);
        assertThat(judge("value.s.contains('aab')", numbers)).isEqualTo(MISMATCH);
    }

    @Test
    void onlyTheFieldsThatAreUsedCountTowardsTheSizeOfAValue() throws IOException {
        String large = "{\"n\": [" + "1,".repeat(JsonValue.MAX_PARTS) + "1], \"amount\": 101}";

        assertThat(judge("value.amount > 100", large)).isEqualTo(MATCH);
        assertThat(judge("value.n[0] == 1", large)).isEqualTo(TOO_COSTLY);
    }
}
