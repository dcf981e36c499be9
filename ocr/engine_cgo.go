//go:build cgo

package ocr

/*
#cgo LDFLAGS: -ltesseract -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <tesseract/capi.h>

// OpenMP's threads make a short line several times slower. The setting belongs
// to the calling thread, so it is made in the same cgo call as the work. It is
// looked up by name because Tesseract may have been built without OpenMP.
static int recognize_on_this_thread(TessBaseAPI *api) {
	void (*set_levels)(int) = dlsym(RTLD_DEFAULT, "omp_set_max_active_levels");
	if (set_levels) set_levels(0);
	return TessBaseAPIRecognize(api, NULL);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"image"
	"os"
	"reflect"
	"sync"
	"unsafe"

	"github.com/otiai10/gosseract/v2"
)

// engine is one Tesseract instance. gosseract loads, configures and frees it.
// Lines are read through Tesseract's C interface on the same instance, because
// each of gosseract's ways of returning text leaks it.
type engine struct {
	client *gosseract.Client
	api    *C.TessBaseAPI
}

// loading keeps loads apart: each saves and restores the process's standard
// error, and two at once could leave it pointing at /dev/null.
var loading sync.Mutex

func newEngine() (*engine, error) {
	loading.Lock()
	defer loading.Unlock()
	client := gosseract.NewClient()
	client.Variables = map[gosseract.SettableVariable]string{
		"tessedit_pageseg_mode": "7", // one line; SetPageSegMode is forgotten when the model loads
		"tessedit_do_invert":    "0", // lines are always black on white
		gosseract.DEBUG_FILE:    os.DevNull,
	}
	// gosseract loads the model when it first reads, so give it one white pixel.
	err := client.SetImageFromBytes([]byte("P5 1 1 255\n\xff"))
	if err == nil {
		_, err = client.Text()
	}
	if err != nil {
		client.Close()
		return nil, fmt.Errorf("cannot load Tesseract's English data (install the package tesseract-ocr-eng, "+
			"or set TESSDATA_PREFIX to the folder of eng.traineddata): %w", err)
	}
	handle := reflect.ValueOf(client).Elem().FieldByName("api")
	if handle.Kind() != reflect.UnsafePointer {
		client.Close()
		return nil, errors.New("this version of gosseract hides its Tesseract handle; build with v2.4.1")
	}
	return &engine{client, (*C.TessBaseAPI)(handle.UnsafePointer())}, nil
}

func (e *engine) recognize(line *image.Gray) ([]word, error) {
	size := line.Rect.Size()
	C.TessBaseAPISetImage(e.api, (*C.uchar)(unsafe.Pointer(&line.Pix[0])), C.int(size.X), C.int(size.Y), 1, C.int(line.Stride))
	defer C.TessBaseAPIClear(e.api)
	if status := C.recognize_on_this_thread(e.api); status != 0 {
		return nil, fmt.Errorf("tesseract failed with status %d on a line of %v pixels", status, size)
	}
	results := C.TessBaseAPIGetIterator(e.api)
	if results == nil {
		return nil, nil
	}
	defer C.TessResultIteratorDelete(results)
	var words []word
	for more := true; more; more = C.TessResultIteratorNext(results, C.RIL_WORD) != 0 {
		text := C.TessResultIteratorGetUTF8Text(results, C.RIL_WORD)
		if text == nil {
			continue
		}
		var left, top, right, bottom C.int
		C.TessPageIteratorBoundingBox(C.TessResultIteratorGetPageIterator(results), C.RIL_WORD, &left, &top, &right, &bottom)
		words = append(words, word{C.GoString(text), float64(C.TessResultIteratorConfidence(results, C.RIL_WORD)), int(left), int(right)})
		C.TessDeleteText(text)
	}
	return words, nil
}

func (e *engine) close() error { return e.client.Close() }
