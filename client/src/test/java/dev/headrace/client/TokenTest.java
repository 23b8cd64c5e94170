package dev.headrace.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class TokenTest implements Clock {
    private final Queue<Runnable> background = new ArrayDeque<>();
    private final Token token = new Token(this, background::add);
    private long nowMs = -5_000_000;
    private int issued;
    private boolean failing;

    @Test
    void oneRenewalBeginsAfterTwoThirdsOfItsLifeAndNoCallWaitsForIt() {
        assertThat(header()).isNull();
        background.remove().run();

        nowMs += 59_999;
        assertThat(header()).isEqualTo("Bearer t1");
        assertThat(background).isEmpty();
        nowMs += 1;
        assertThat(header()).isEqualTo("Bearer t1");
        nowMs += Token.RETRY_AFTER_MS;
        assertThat(header()).isEqualTo("Bearer t1");

        background.remove().run();
        assertThat(header()).isEqualTo("Bearer t2");
        assertThat(background).isEmpty();
    }

    @Test
    void aFailedRenewalIsRepeatedAfterAPauseAndTheOldTokenIsNotUsedToItsVeryEnd() {
        header();
        background.remove().run();
        failing = true;
        nowMs += 80_000;
        header();
        background.remove().run();

        assertThat(header()).isEqualTo("Bearer t1");
        nowMs += 1_000;
        assertThat(header()).isNull();
        assertThat(background).isEmpty();

        failing = false;
        nowMs += Token.RETRY_AFTER_MS;
        header();
        background.remove().run();
        assertThat(header()).isEqualTo("Bearer t2");
    }

    @Test
    void aLateRefusalOfTheOldTokenLeavesTheNewOne() {
        header();
        background.remove().run();

        token.discard("Bearer t1", true);
        assertThat(header()).isNull();
        background.remove().run();
        token.discard("Bearer t1", true);

        assertThat(header()).isEqualTo("Bearer t2");
    }

    private String header() {
        return token.header(() -> {
            if (failing) {
                throw new UnansweredException("No reply");
            }
            issued++;
            return new Token.Fresh("t" + issued, 90_000);
        });
    }

    @Override
    public long nowMs() {
        return nowMs;
    }

    @Override
    public void sleepMs(long ms) {
        throw new AssertionError("It must not wait");
    }
}
