CFLAGS = -O3 -march=native -Wall
LDLIBS = -lm

plate: main.o solver.o
	$(CC) -o $@ $^ $(LDLIBS)

main.o solver.o: solver.h

check: plate
	./plate 32 50 | grep -q 'centre'

clean:
	rm -f plate *.o
