package dev.headrace.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("packages")
class HeadraceExtensionTest {
    @RegisterExtension
    static final HeadraceExtension SHARED = new HeadraceExtension();

    private static final List<EmbeddedHeadrace> FOR_THE_CLASS = new ArrayList<>();
    private static final List<EmbeddedHeadrace> FOR_ONE_TEST = new ArrayList<>();

    @AfterAll
    static void eachClusterHasLastedAsLongAsItsOwner() {
        assertThat(FOR_THE_CLASS).allMatch(SHARED.broker()::equals);
        assertThat(SHARED.broker().node(1).isRunning()).isTrue();
        assertThat(FOR_ONE_TEST)
                .doesNotHaveDuplicates()
                .noneMatch(each -> each.node(1).isRunning());
    }

    @Test
    void aParameterGetsTheCluster(EmbeddedHeadrace broker) {
        FOR_THE_CLASS.add(broker);

        assertThat(broker.bootstrapServers()).isEqualTo(SHARED.bootstrapServers());
    }

    @Test
    void anExtensionThatIsNotRegisteredSaysSo() {
        assertThatThrownBy(new HeadraceExtension()::bootstrapServers).hasMessageContaining("@RegisterExtension");
    }

    @Nested
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    class InAClassWithOneInstance {
        @RegisterExtension
        static final HeadraceExtension INNER = new HeadraceExtension();

        @Test
        void theClusterEndsWithThatClass() {
            FOR_ONE_TEST.add(INNER.broker());

            assertThat(INNER.broker().node(1).isRunning()).isTrue();
        }
    }

    @Nested
    class InAnInstanceField {
        @RegisterExtension
        final HeadraceExtension own = new HeadraceExtension();

        @RepeatedTest(2)
        void eachTestHasItsOwnBesideTheOuterOne() {
            FOR_THE_CLASS.add(SHARED.broker());
            FOR_ONE_TEST.add(own.broker());

            assertThat(own.broker().node(1).isRunning()).isTrue();
            assertThat(own.bootstrapServers()).isNotEqualTo(SHARED.bootstrapServers());
        }
    }
}
