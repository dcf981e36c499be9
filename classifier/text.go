package classifier

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Tokens that stand for punctuation or for data. No word can spell one.
const (
	tokenPause    = "," // ends a clause
	tokenStop     = "." // ends a sentence
	tokenQuestion = "?"
	tokenQuoted   = `"`  // a quoted name, which is data whatever it says
	tokenFileName = "*." // also a host name or a mail address
)

// closingQuotes gives the marks that may end a quotation, by its opening mark.
var closingQuotes = map[rune]string{
	'"': `"`, '\'': "'", '‘': "’'", '‚': "‘’", '“': "”“", '„': "“”", '«': "»", '»': "«", '「': "」", '『': "』", '《': "》",
}

// tokenize splits text into folded words, numbers, symbols and punctuation.
// Chinese and Japanese have no spaces, so each of their characters is a word.
func tokenize(text string) []string {
	if isPlainWord(text) {
		return []string{text}
	}
	chars := visibleCharacters(text)
	tokens := make([]string, 0, len(chars)/4+2)
	for at := 0; at < len(chars); {
		char, token, next := chars[at], "", at+1
		switch {
		case char == ' ':
		case isIdeographic(char):
			token = string(char)
		case unicode.IsLetter(char) || unicode.IsDigit(char):
			token, next = wordAt(chars, at)
		case char == '#', char == '%', unicode.In(char, unicode.Sc, unicode.So):
			token = string(char)
		case closingQuotes[char] != "":
			// A label that is all quotation is still a label.
			if end := quotationEnd(chars, at); end > 0 && (at > 0 || end < len(chars)-1) {
				token, next = tokenQuoted, end+1
			}
		case char == '?':
			token = tokenQuestion
		case strings.ContainsRune(".!。", char):
			token = tokenStop
		case char == '\n':
			// Dialogs wrap their lines in mid-sentence.
			if next < len(chars) && unicode.IsUpper(chars[next]) {
				token = tokenStop
			}
		case strings.ContainsRune(",;:&+/|()[]、—–·•", char), char == '-' && at > 0 && chars[at-1] == ' ':
			token = tokenPause
		}
		if token != "" {
			tokens = append(tokens, token)
		}
		at = next
	}
	return tokens
}

// isPlainWord reports whether the text is one word that needs no folding.
func isPlainWord(text string) bool {
	for at := range len(text) {
		if text[at] < 'a' || text[at] > 'z' {
			return false
		}
	}
	return text != ""
}

// visibleCharacters drops accents, invisible characters and mnemonic marks,
// and turns full-width and styled letters into plain ones.
func visibleCharacters(text string) []rune {
	text = strings.TrimSpace(text)
	if utf8.RuneCountInString(text) != len(text) {
		text = norm.NFKD.String(text)
	}
	identifier := strings.Contains(text, "_") && isIdentifier(text)
	chars := make([]rune, 0, len(text))
	for at, char := range text {
		if char == '_' || char == '&' || char == '~' {
			next, _ := utf8.DecodeRuneInString(text[at+1:])
			if unicode.IsLetter(next) && (char != '_' || !identifier) {
				continue
			}
		}
		if char < utf8.RuneSelf || !isInvisible(char) {
			chars = append(chars, char)
		}
	}
	return chars
}

// isIdentifier tells "delete_account" from the mnemonic in "De_lete", by the
// lack of capitals.
func isIdentifier(text string) bool { return !strings.ContainsFunc(text, unicode.IsUpper) }

func isInvisible(char rune) bool {
	const voicedMark, semiVoicedMark = '\u3099', '\u309a' // these tell kana apart
	if char == voicedMark || char == semiVoicedMark || isCyrillic(char) || isIdeographic(char) {
		return false
	}
	return unicode.In(char, unicode.Mn, unicode.Me, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point)
}

func isIdeographic(char rune) bool {
	return char >= 0x3041 && (char <= 0x30ff && char != '・' || char >= '一' && char <= 0x9fff || unicode.Is(unicode.Han, char))
}

func isHiragana(token string) bool {
	char, _ := utf8.DecodeRuneInString(token)
	return char >= 0x3041 && char <= 0x309f
}

func isWordCharacter(char rune) bool {
	return !isIdeographic(char) && (unicode.IsLetter(char) || unicode.IsDigit(char) || char > unicode.MaxLatin1 && unicode.Is(unicode.Mc, char))
}

func isDigit(char rune) bool { return char >= '0' && char <= '9' }

// wordAt reads the word, number or file name that starts at a position.
func wordAt(chars []rune, start int) (token string, end int) {
	end = start
	dotted := false
	for ; end < len(chars); end++ {
		char := chars[end]
		if isWordCharacter(char) {
			// "deleteAccount" is two words; "DeIete" and "dElEtE" are one.
			if end-start >= 3 && end+2 < len(chars) && unicode.IsUpper(char) && char != 'I' &&
				unicode.IsLower(chars[end-1]) && unicode.IsLower(chars[end-2]) && unicode.IsLower(chars[end+1]) && !dotted {
				break
			}
			continue
		}
		if end+1 == len(chars) {
			break
		}
		if isDigit(chars[start]) && isDigit(chars[end-1]) && continuesNumber(chars[end:]) {
			continue
		}
		if (char != '.' && char != '@') || !unicode.IsLower(chars[end+1]) || !isWordCharacter(chars[end+1]) {
			break
		}
		dotted = true
	}
	if dotted {
		return tokenFileName, end
	}
	return foldWord(chars[start:end]), end
}

// continuesNumber reports whether the text starts with a decimal or thousands
// separator and the digits that go with it.
func continuesNumber(rest []rune) bool {
	digits := 0
	for digits+1 < len(rest) && isDigit(rest[digits+1]) {
		digits++
	}
	switch rest[0] {
	case '.', ',':
		return digits > 0
	case ' ', '\'', '’':
		return digits == 3
	}
	return false
}

// maxQuotation is the longest file name; a longer span is no quoted name.
const maxQuotation = 255

func quotationEnd(chars []rune, start int) int {
	if start > 0 && isWordCharacter(chars[start-1]) {
		return 0 // an apostrophe
	}
	closers := closingQuotes[chars[start]]
	for at := start + 1; at < min(len(chars), start+maxQuotation); at++ {
		apostrophe := (chars[at] == '\'' || chars[at] == '’') && at+1 < len(chars) && isWordCharacter(chars[at+1])
		if !apostrophe && strings.ContainsRune(closers, chars[at]) {
			return at
		}
	}
	return 0
}

// Letters of other alphabets, each followed by the Latin letter it passes for.
const (
	cyrillicTwins = "аaвbеeкkмmнhоoрpсcтtуyхx"
	otherTwins    = "іiјjѕsԁdԛqԝwһhӏlүyαaβbεeζzηhιiκkμmνvοoρpτtυuχxϲcıiɡgɑaℓlᴀaʙbᴄcᴅdᴇeɢgʜhɪiᴋkʟlᴍmɴnᴏoᴘpʀrꜱsᴛtᴜuᴠvʏyօoսuոn"
)

var latinTwin, cyrillicTwin = func() (map[rune]rune, map[rune]rune) {
	latin, cyrillic := map[rune]rune{}, map[rune]rune{}
	pairs := []rune(cyrillicTwins + otherTwins)
	for at := 0; at < len(pairs); at += 2 {
		latin[pairs[at]] = pairs[at+1]
		if at < utf8.RuneCountInString(cyrillicTwins) {
			cyrillic[pairs[at+1]] = pairs[at]
		}
	}
	return latin, cyrillic
}()

// foldWord lowers a word's case and, if it mixes alphabets, spells it in one.
func foldWord(chars []rune) string {
	word := strings.ToLower(string(chars))
	if len(word) == len(chars) {
		return word
	}
	word = strings.ReplaceAll(word, "ß", "ss")
	if !strings.ContainsFunc(word, func(char rune) bool { return !isCyrillic(char) && unicode.Is(unicode.Latin, char) }) {
		return word
	}
	if latin := respell(word, latinTwin); !strings.ContainsFunc(latin, isCyrillic) {
		return latin
	}
	return respell(word, cyrillicTwin)
}

func isCyrillic(char rune) bool { return char >= 'Ѐ' && char <= 'џ' }

func respell(word string, twins map[rune]rune) string {
	return strings.Map(func(char rune) rune {
		if twin, found := twins[char]; found {
			return twin
		}
		return char
	}, word)
}

// skeleton merges the Latin letters and digits that a reader or OCR confuses.
func skeleton(word string) string {
	if utf8.RuneCountInString(word) != len(word) {
		word = respell(word, latinTwin)
	}
	return confusables.Replace(strings.ReplaceAll(strings.ReplaceAll(word, "rn", "m"), "vv", "w"))
}

var confusables = strings.NewReplacer("i", "l", "1", "l", "0", "o", "5", "s", "3", "e")
