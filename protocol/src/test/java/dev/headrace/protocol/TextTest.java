package dev.headrace.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TextTest {
    @Test
    void nothingCanEndALineOrSteerATerminal() {
        String rightToLeftOverride = Character.toString(0x202e);

        assertThat(Text.quote("a\nb\r\033[2J" + rightToLeftOverride)).isEqualTo("'a\\nb\\r\\u001b[2J\\u202e'");
    }

    @Test
    void ordinaryTextOfAnyScriptStaysAsItIs() {
        assertThat(Text.quote("Zürich 東京 🙂")).isEqualTo("'Zürich 東京 🙂'");
    }

    @Test
    void longTextIsCutShort() {
        assertThat(Text.quote("x".repeat(10_000))).hasSizeLessThan(300).endsWith("...'");
    }
}
