package classifier

import (
	"regexp"
	"testing"

	"github.com/rfbgate/rfbgate/action"
)

// BenchmarkClassify times typical presses. "baseline" is the usual guard, a
// search for frightening words, on the text of "dialog".
func BenchmarkClassify(b *testing.B) {
	const question = `Are you sure that you want to permanently delete the 5 selected files? If you delete a file, it is permanently lost.`
	judge, err := New(Config{})
	if err != nil {
		b.Fatal(err)
	}
	b.Run("baseline", func(b *testing.B) {
		words := regexp.MustCompile(`(?i)\b(delete|remove|erase|send|submit|publish|share|pay|buy|transfer|confirm|install)\b`)
		for b.Loop() {
			words.FindAllString(question, -1)
		}
	})
	for _, each := range []struct {
		name   string
		target action.Target
	}{
		{"button", action.Target{App: "soffice", Role: "push button", Name: "Bold", Window: "report.odt - LibreOffice Writer"}},
		{"dialog", action.Target{App: "thunar", Role: "push button", Name: "Yes", Window: "Question", Context: question}},
		{"russian", action.Target{App: "thunar", Role: "push button", Name: "Да", Context: "Вы уверены, что хотите навсегда удалить «report.odt»? Если вы удалите файл, он будет утрачен навсегда."}},
		{"japanese", action.Target{App: "thunar", Role: "push button", Name: "はい", Context: "一時ファイルをすべて削除しますか? 一時ファイルは完全に削除されます。"}},
		{"link", action.Target{
			App: "chromium", Role: "link", Name: "Order history", States: []action.State{action.InPage},
			URL: "https://shop.example.com/account/orders?page=2", PageURL: "https://shop.example.com/products/blue-kettle-42",
		}},
	} {
		b.Run(each.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				judge.Classify(action.Action{Kind: action.Click, Button: action.Left}, each.target)
			}
		})
	}
}

// BenchmarkLoadWords times what the first call of New does once.
func BenchmarkLoadWords(b *testing.B) {
	for b.Loop() {
		loadLexicon()
	}
}
