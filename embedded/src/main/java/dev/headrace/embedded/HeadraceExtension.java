package dev.headrace.embedded;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Runs an {@link EmbeddedHeadrace} around JUnit 5 tests, and gives it to any parameter of that type.
 *
 * <pre>
 * &#64;RegisterExtension
 * static final HeadraceExtension HEADRACE = new HeadraceExtension(EmbeddedHeadrace.builder().nodes(3));
 * </pre>
 *
 * <p>On a class or in a static field, it runs one cluster for the class and those nested in it. On a method or in an
 * instance field, it runs one for each test.
 */
public final class HeadraceExtension implements BeforeAllCallback, BeforeEachCallback, ParameterResolver {
    private final EmbeddedHeadrace.Builder builder;
    private @Nullable EmbeddedHeadrace running;
    private int holds;

    /** For one node with default settings, and for {@code @ExtendWith}. */
    public HeadraceExtension() {
        this(EmbeddedHeadrace.builder());
    }

    /**
     * For any other cluster.
     *
     * @param builder what to start
     */
    public HeadraceExtension(EmbeddedHeadrace.Builder builder) {
        this.builder = Objects.requireNonNull(builder, "builder");
    }

    /** {@return the running cluster} */
    public synchronized EmbeddedHeadrace broker() {
        if (running == null) {
            throw new IllegalStateException("Headrace is not running. Annotate this extension's field with"
                    + " @RegisterExtension, and ask from a test or from a method that runs before or after one.");
        }
        return running;
    }

    /** {@return the value for a client's {@code bootstrap.servers}} */
    public String bootstrapServers() {
        return broker().bootstrapServers();
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        begin(context);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        begin(context);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == EmbeddedHeadrace.class;
    }

    /** A class with one instance for all its tests is constructed before any other call. */
    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        begin(context);
        return broker();
    }

    /** A store also shows what the contexts around it hold, so only the outermost one takes a hold. */
    private void begin(ExtensionContext context) {
        ExtensionContext.Store store = context.getStore(ExtensionContext.Namespace.create(this));
        if (store.get(Hold.class) == null) {
            store.put(Hold.class, hold());
        }
    }

    /** Subclasses that run in parallel share a static field, and the cluster must last until the last has ended. */
    private synchronized Hold hold() {
        if (running == null) {
            running = builder.start();
        }
        holds++;
        return new Hold();
    }

    private synchronized void release() {
        EmbeddedHeadrace broker = broker();
        if (--holds == 0) {
            running = null;
            broker.close();
        }
    }

    /** JUnit closes it with its context: from 5.13 on through the first interface, and before that through the second. */
    @SuppressWarnings("deprecation")
    private final class Hold implements AutoCloseable, ExtensionContext.Store.CloseableResource {
        @Override
        public void close() {
            release();
        }
    }
}
